package io.hedgerow.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.node.Algorithms;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Whatever reads a {@link Decoder} takes any bytes, and at worst says that they are malformed. */
class EveryDecoderTest {
    private static final int INPUTS = Integer.getInteger("inputs", 3_000);

    private interface Reader {
        void read(Decoder in) throws Throwable;
    }

    /** They are found by their signature, so that a new one cannot be forgotten. */
    @TestFactory
    Stream<DynamicTest> staticReaders() throws IOException, URISyntaxException {
        List<Method> readers = mainClasses().stream()
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isStatic(method.getModifiers()) && !method.isSynthetic())
                .filter(method -> List.of(method.getParameterTypes()).equals(List.of(Decoder.class)))
                .toList();
        assertThat(readers).hasSizeGreaterThan(20);
        return readers.stream()
                .map(method -> test(method.getDeclaringClass().getName() + "." + method.getName(), in -> {
                    method.setAccessible(true);
                    try {
                        method.invoke(null, in);
                    } catch (InvocationTargetException wrapper) {
                        throw wrapper.getCause();
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> protocols() {
        return Stream.of(Protocol.values())
                .<Algorithm<?, ?>>map(Algorithms::of)
                .flatMap(algorithm -> Stream.of(
                        test(algorithm.getClass().getSimpleName() + " message", algorithm::read),
                        test(algorithm.getClass().getSimpleName() + " state", algorithm::readAgreed)));
    }

    private static DynamicTest test(String name, Reader reader) {
        return DynamicTest.dynamicTest(name, () -> {
            SplittableRandom random = new SplittableRandom(1);
            for (int input = 0; input < INPUTS; input++) {
                byte[] bytes = plausibleBytes(random);
                Throwable thrown = catchThrowable(() -> reader.read(new Decoder(bytes)));
                if (thrown != null && !(thrown instanceof MalformedException)) {
                    throw new AssertionError(
                            name + " threw " + thrown + " on " + HexFormat.of().formatHex(bytes), thrown);
                }
            }
        });
    }

    /** Mostly small numbers, which pass for kinds and counts and so get beyond the first field. */
    private static byte[] plausibleBytes(SplittableRandom random) {
        Encoder out = new Encoder().u8(random.nextInt(24));
        if (random.nextBoolean()) out.clear();
        for (int left = random.nextInt(200); left > 0; left--) {
            switch (random.nextInt(16)) {
                case 0 -> out.varint(random.nextLong() >> random.nextInt(Long.SIZE));
                case 1 -> out.u8(random.nextInt(256));
                default -> out.u8(random.nextInt(3));
            }
        }
        return out.toByteArray();
    }

    private static List<Class<?>> mainClasses() throws IOException, URISyntaxException {
        Path root = Path.of(Decoder.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (Stream<Path> files = Files.walk(root)) {
            return files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && !name.equals("module-info.class"))
                    .sorted()
                    .<Class<?>>map(name -> load(name.replace(".class", "")
                            .replace(root.getFileSystem().getSeparator(), ".")))
                    .toList();
        }
    }

    private static Class<?> load(String name) {
        try {
            return Class.forName(name, false, Decoder.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
