package io.hedgerow.testing;

import java.util.List;

/** For slow tests that would repeat, for each protocol, something that hardly depends on it. */
public final class Sample {
    private Sample() {}

    /** The sample, or with {@code -Dprotocols=all} every protocol. */
    public static <T> List<T> ofProtocols(T[] all, List<T> sample) {
        String wanted = System.getProperty("protocols");
        if (wanted == null) return sample;
        if (!wanted.equals("all")) throw new IllegalArgumentException("-Dprotocols takes only 'all', not " + wanted);
        return List.of(all);
    }
}
