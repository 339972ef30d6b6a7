package io.hedgerow.server.memory;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** How many sockets clients may have. If they took every descriptor, the log could not open its next file. */
final class OpenFiles {
    private static final int LEFT_FOR_THE_NODE = 256;

    /** Asking takes a while, so this class is loaded only once there are many clients. */
    static final long FOR_CLIENTS =
            ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                    ? unix.getMaxFileDescriptorCount() - LEFT_FOR_THE_NODE
                    : Integer.MAX_VALUE;

    private OpenFiles() {}
}
