package io.hedgerow.lab.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The colours of one chart, as classes of the style sheet. Each protocol has its own, in every report. Any other series
 * takes the next of the colours that no protocol has.
 */
final class Palette {
    private static final int OTHER_COLOURS = 8;

    private final List<String> others = new ArrayList<>();

    String classOf(String series) {
        for (String protocol : ProtocolNames.ALL) {
            if (protocol.equalsIgnoreCase(series)) return protocol.toLowerCase(Locale.ROOT);
        }
        if (!others.contains(series)) others.add(series);
        if (others.size() > OTHER_COLOURS) throw new IllegalStateException("too many lines to tell apart: " + others);
        return "c" + others.indexOf(series);
    }
}
