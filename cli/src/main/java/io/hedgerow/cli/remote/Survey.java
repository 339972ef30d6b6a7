package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;

/**
 * What each member that has a client port says for itself. It needs no majority.
 *
 * @param asked the member that the survey started from
 * @param unanswered by member, why it could not be asked
 */
record Survey<T>(String asked, Map<String, T> answers, Map<String, String> unanswered) {
    /** Puts the question, with a client of the member and its name, to {@code first} and then to the others. */
    static <T> Survey<T> of(Remote remote, Client first, BiFunction<Client, String, T> question) {
        String asked = first.member().join();
        Map<String, T> answers = new TreeMap<>(Map.of(asked, question.apply(first, asked)));
        Map<String, String> unanswered = new TreeMap<>();
        for (Map.Entry<String, String> other : first.addresses().entrySet()) {
            if (other.getKey().equals(asked)) continue;
            try (Client client = remote.connectBriefly(List.of(other.getValue()))) {
                // A port on another machine's loopback address leads here to somebody else, if to anybody.
                String name = client.member().join();
                boolean right = name.equals(other.getKey())
                        && client.cluster().id() == first.cluster().id();
                if (right) answers.put(name, question.apply(client, name));
                else unanswered.put(other.getKey(), "from here, " + other.getValue() + " is another node");
            } catch (CompletionException | IOException e) {
                Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
                unanswered.put(other.getKey(), String.valueOf(cause.getMessage()));
            }
        }
        return new Survey<>(asked, answers, unanswered);
    }
}
