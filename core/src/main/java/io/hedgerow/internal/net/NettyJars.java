package io.hedgerow.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.lang.module.ModuleDescriptor;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices when the application's build has chosen jars of Netty that are too old, or of different releases. */
final class NettyJars {
    private static final Logger LOG = LoggerFactory.getLogger(NettyJars.class);
    private static final Pattern PATCH_OF_4_1 = Pattern.compile("4\\.1\\.(\\d{1,6})\\.Final");
    private static final int OLDEST_PATCH = 114;
    private static final boolean SUIT_EPOLL = inspect();

    private NettyJars() {}

    /** Whether epoll's classes are present, and all the jars are of one release as far as they tell. */
    static boolean suitEpoll() {
        return SUIT_EPOLL;
    }

    /** A release that is not in Netty's own form may be the version of an application that has bundled Netty. */
    static boolean isTooOld(String release) {
        Matcher parts = PATCH_OF_4_1.matcher(release);
        return parts.matches() && Integer.parseInt(parts.group(1)) < OLDEST_PATCH;
    }

    private static boolean inspect() {
        Map<String, String> releases = new TreeMap<>();
        try {
            Map.of(
                            "netty-common", NetUtil.class,
                            "netty-buffer", ByteBuf.class,
                            "netty-transport", Channel.class,
                            "netty-handler", SslHandler.class,
                            "netty-transport-native-unix-common", UnixChannel.class,
                            "netty-transport-classes-epoll", Epoll.class)
                    .forEach((jar, member) -> releaseOf(member).ifPresent(release -> releases.put(jar, release)));
        } catch (NoClassDefFoundError excluded) {
            LOG.debug("Using NIO, since a jar that epoll needs is absent", excluded);
            return false;
        }
        if (releases.values().stream().anyMatch(NettyJars::isTooOld))
            LOG.warn("Hedgerow needs Netty 4.1.{} or later, and may fail on these jars: {}", OLDEST_PATCH, releases);
        if (Set.copyOf(releases.values()).size() <= 1) return true;
        LOG.warn(
                "Netty's jars are from different releases, so Hedgerow uses NIO and not epoll: {}."
                        + " Import io.netty:netty-bom to give them one version",
                releases);
        return false;
    }

    /** Asks the class that was loaded. Netty's own {@code Version} would also count copies shaded into other jars. */
    private static Optional<String> releaseOf(Class<?> member) {
        ModuleDescriptor module = member.getModule().getDescriptor();
        return module != null
                ? module.rawVersion()
                : Optional.ofNullable(member.getPackage().getImplementationVersion());
    }
}
