package io.hedgerow.compatibility;

import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The pages whose commands tests run. */
final class Manual {
    private static final Pattern ADDRESS = Pattern.compile("127\\.0\\.0\\.1:\\d+");

    private Manual() {}

    /** A page as it is written, but for its ports, on which something else may be listening. */
    static String withFreePorts(String name) throws IOException {
        Map<String, String> free = new HashMap<>();
        return ADDRESS.matcher(Files.readString(Path.of("..", "docs", name)))
                .replaceAll(found -> free.computeIfAbsent(found.group(), written -> "127.0.0.1:" + FreePorts.next()));
    }
}
