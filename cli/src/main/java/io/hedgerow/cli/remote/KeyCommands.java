package io.hedgerow.cli.remote;

import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.client.Keys;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.rpc.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code put}, {@code get} and {@code del}. They print what etcdctl prints, and values byte for byte. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class KeyCommands {
    private KeyCommands() {}

    /** The JVM puts this character in place of bytes that the locale cannot decode, which would be other data. */
    private static String requireDecoded(String argument) {
        if (argument.indexOf('\uFFFD') < 0) return argument;
        throw new IllegalArgumentException(
                "an argument is not text in this locale: use a UTF-8 one, or give the value on standard input");
    }

    abstract static class OnKey implements Callable<Integer> {
        @Parameters(index = "0", paramLabel = "KEY")
        String key;

        @Option(names = "--json", description = "Prints the server's answer as JSON, with keys and values in base64.")
        boolean json;

        @Mixin
        GatewayOptions server;

        abstract void run(Keys keys) throws IOException;

        @Override
        public Integer call() throws IOException {
            requireDecoded(key);
            run(new Keys(server.gateway()));
            System.out.flush();
            return 0;
        }
    }

    abstract static class OnRange extends OnKey {
        @Option(names = "--prefix", description = "Takes every key that starts with KEY.")
        boolean prefix;

        KeyRange range() {
            return prefix ? KeyRange.prefix(key) : KeyRange.key(key);
        }
    }

    @Command(name = "put", description = "Writes a key.")
    public static final class Put extends OnKey {
        @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE", description = "Default: standard input.")
        private @Nullable String value;

        @Override
        void run(Keys keys) throws IOException {
            PutResponse response = keys.put(
                    key,
                    value == null
                            ? Keys.readValue(System.in)
                            : requireDecoded(value).getBytes(StandardCharsets.UTF_8));
            System.out.println(json ? Json.print(response) : "OK");
        }
    }

    @Command(name = "get", description = "Prints keys and their values, each on a line.")
    public static final class Get extends OnRange {
        @Option(names = "--rev", paramLabel = "REVISION", description = "Reads at a past revision.")
        private long revision;

        @Option(names = "--limit", paramLabel = "COUNT", description = "Prints at most so many keys.")
        private long limit;

        @Option(names = "--print-value-only", description = "Leaves out the keys.")
        private boolean valuesOnly;

        @Override
        void run(Keys keys) throws IOException {
            RangeResponse response = keys.get(range(), revision, limit);
            if (json) {
                System.out.println(Json.print(response));
                return;
            }
            for (KeyValue entry : response.getKvsList()) {
                if (!valuesOnly) printLine(entry.getKey().toByteArray());
                printLine(entry.getValue().toByteArray());
            }
        }

        private static void printLine(byte[] bytes) {
            System.out.writeBytes(bytes);
            System.out.println();
        }
    }

    @Command(name = "del", description = "Deletes keys, and prints how many there were.")
    public static final class Del extends OnRange {
        @Override
        void run(Keys keys) throws IOException {
            DeleteRangeResponse response = keys.delete(range());
            System.out.println(json ? Json.print(response) : String.valueOf(response.getDeleted()));
        }
    }
}
