package io.hedgerow.sim.broken;

import io.hedgerow.api.Protocol;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A private copy of Hedgerow's classes, tests included, in which some may be replaced. */
final class Build extends ClassLoader {
    /** Scripts may be tests of the core module, which are not on this module's class path. */
    private static final Path CORE_TESTS = Path.of("../core/target/test-classes");

    private final Map<String, byte[]> replaced;

    Build(Map<String, byte[]> replaced) {
        super(Build.class.getClassLoader());
        this.replaced = replaced;
    }

    /** How a seed's run fails in this build, if it does. */
    Optional<String> runSeed(long seed, List<Protocol> protocols) {
        return call("runSeed", seed, protocols.stream().map(Protocol::name).toList());
    }

    /** How a test fails in this build, if it does. */
    Optional<String> runScript(String script) {
        return call("runScript", script);
    }

    private Optional<String> call(String name, Object... arguments) {
        try {
            for (Method method : loadClass(Trial.class.getName()).getMethods()) {
                if (method.getName().equals(name)) return Optional.ofNullable((String) method.invoke(null, arguments));
            }
            throw new NoSuchMethodException(name);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("could not " + name + " " + Arrays.toString(arguments), e);
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("io.hedgerow.")) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        byte[] bytes = replaced.containsKey(name) ? replaced.get(name) : original(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    private byte[] original(String name) throws ClassNotFoundException {
        String file = name.replace('.', '/') + ".class";
        try (InputStream in = getParent().getResourceAsStream(file)) {
            return in != null ? in.readAllBytes() : Files.readAllBytes(CORE_TESTS.resolve(file));
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
