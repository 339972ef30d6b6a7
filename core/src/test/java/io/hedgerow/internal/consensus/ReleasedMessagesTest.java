package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.node.Algorithms;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every kind of message of every core, as released: a line has the bytes, and the values that they stand for. The bytes
 * never change. With {@code -Dbaseline.extend} a kind that has no line is given some, if random runs send it.
 */
class ReleasedMessagesTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final int SEEDS = 200;
    private static final int SHAPES_OF_A_KIND = 8;
    private static final int LARGEST_BYTES = 200;

    @ParameterizedTest
    @EnumSource
    void meanWhatTheyMeant(Protocol protocol) throws IOException {
        check(Algorithms.of(protocol), Path.of("src/test/resources/released-messages", protocol + ".txt"));
    }

    private static <M, A extends Agreed> void check(Algorithm<M, A> algorithm, Path file) throws IOException {
        if (Boolean.getBoolean("baseline.extend")) extend(algorithm, file);
        List<M> messages = new ArrayList<>();
        for (String line : Files.readAllLines(file)) {
            M message = algorithm.read(new Decoder(HEX.parseHex(line.split(" ")[0])));
            assertThat(line(algorithm, message)).isEqualTo(line);
            messages.add(message);
        }
        Class<?> family = messages.get(0).getClass().getNestHost();
        assertThat(messages).<Class<?>>map(Object::getClass).containsAll(kindsOf(family));
    }

    private static List<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses())
                        .flatMap(each -> kindsOf(each).stream())
                        .toList()
                : List.of(type);
    }

    /** Takes messages from random runs that differ in shape, that is in which values are zero and how long lists are. */
    private static <M, A extends Agreed> void extend(Algorithm<M, A> algorithm, Path file) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        Set<String> known = lines.stream().map(line -> line.split("[ (]")[1]).collect(Collectors.toSet());
        Map<String, Map<String, String>> found = new TreeMap<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            CoreCluster<M, A> cluster = new CoreFuzzer<>(algorithm)
                    .setUp((fresh, random) -> fresh.commitOutOfOrder(random.nextBoolean()))
                    .run(seed);
            for (Envelope<M> sent : cluster.sent()) {
                String kind = sent.message().getClass().getSimpleName();
                if (sent.isLocal() || sent.bytes() > LARGEST_BYTES || known.contains(kind)) continue;
                Map<String, String> byShape = found.computeIfAbsent(kind, key -> new TreeMap<>());
                if (byShape.size() == SHAPES_OF_A_KIND) continue;
                byShape.putIfAbsent(
                        Rendering.render(sent.message()).replaceAll("-?[1-9a-f][0-9a-f]*", "n"),
                        line(algorithm, sent.message()));
            }
        }
        found.values().forEach(byShape -> lines.addAll(byShape.values()));
        Files.write(file, lines);
    }

    private static <M> String line(Algorithm<M, ?> algorithm, M message) {
        Encoder out = new Encoder();
        algorithm.write(message, out);
        return HEX.formatHex(out.toByteArray()) + " " + Rendering.render(message);
    }
}
