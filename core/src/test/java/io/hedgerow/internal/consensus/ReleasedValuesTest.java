package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The values of which the runtime makes its messages and files, as released: a line has the bytes, and the fields that they
 * stand for. The bytes never change. With {@code -Dbaseline.extend} a type that has no line is given some.
 */
class ReleasedValuesTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Path FILE = Path.of("src/test/resources/released-messages/runtime.txt");
    private static final int TRIES = 20_000;
    private static final int LINES_OF_A_TYPE = 12;
    private static final int LARGEST_BYTES = 200;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "client.protocol.Greeting",
                "client.protocol.Replicas",
                "consensus.Voters",
                "directory.placement.Move",
                "epaxos.Acceptance",
                "group.compare.StateReport",
                "group.events.EventPage",
                "history.Assignment",
                "history.Configuration",
                "history.Decision",
                "history.Grant",
                "identity.Lineage",
                "identity.Mark",
                "storage.Manifest"
            })
    void meanWhatTheyMeant(String name) throws IOException, ReflectiveOperationException {
        Class<?> type = Class.forName("io.hedgerow.internal." + name);
        if (Boolean.getBoolean("baseline.extend") && linesOf(type).isEmpty()) extend(type);

        assertThat(linesOf(type)).isNotEmpty();
        for (String line : linesOf(type))
            assertThat(lineOf(read(type, HEX.parseHex(line.split(" ")[0])))).isEqualTo(line);
    }

    private static List<String> linesOf(Class<?> type) throws IOException {
        return Files.readAllLines(FILE).stream()
                .filter(line -> line.split("[ (]")[1].equals(type.getSimpleName()))
                .toList();
    }

    /** Reads values out of small random bytes, and keeps those that differ in which fields are zero and how long lists are. */
    private static void extend(Class<?> type) throws IOException, ReflectiveOperationException {
        Random random = new Random(1);
        Map<String, String> byShape = new TreeMap<>();
        for (int tries = 0; tries < TRIES && byShape.size() < LINES_OF_A_TYPE; tries++) {
            byte[] bytes = new byte[LARGEST_BYTES];
            int bound = 2 + random.nextInt(3);
            for (int index = 0; index < bytes.length; index++) bytes[index] = (byte) random.nextInt(bound);
            try {
                String line = lineOf(read(type, bytes));
                byShape.putIfAbsent(line.substring(line.indexOf(' ')).replaceAll("[1-9][0-9]*", "n"), line);
            } catch (InvocationTargetException refusal) {
                if (!(refusal.getCause() instanceof MalformedException)) throw refusal;
            }
        }
        Files.write(FILE, byShape.values(), StandardOpenOption.APPEND);
    }

    private static Object read(Class<?> type, byte[] bytes) throws ReflectiveOperationException {
        Method read = type.getDeclaredMethod("read", Decoder.class);
        read.setAccessible(true);
        return read.invoke(null, new Decoder(bytes));
    }

    private static String lineOf(Object value) throws ReflectiveOperationException {
        Method write = value.getClass().getDeclaredMethod("write", Encoder.class);
        write.setAccessible(true);
        Encoder out = new Encoder();
        write.invoke(value, out);
        String fields = Pattern.compile("\\p{Cntrl}")
                .matcher(Rendering.render(value))
                .replaceAll(control -> "<" + (int) control.group().charAt(0) + ">");
        return HEX.formatHex(out.toByteArray()) + " " + fields;
    }
}
