package io.hedgerow.peers;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** Throughput as horizontal bars in an SVG file, with a panel for each load. It reads on light and dark pages. */
final class BarChart {
    private static final int WIDTH = 720;
    private static final int NAME_WIDTH = 90;
    private static final int LONGEST_BAR = 520;
    private static final int ROW = 24;

    private final StringBuilder shapes = new StringBuilder();
    private int height = 4;

    void panel(String title, Map<String, Double> perSecond) {
        add("<text x='8' y='%d' font-weight='600'>%s</text>", height + 17, title);
        double most = Collections.max(perSecond.values());
        perSecond.forEach((system, rate) -> {
            height += ROW;
            long length = Math.round(LONGEST_BAR * rate / most);
            String colour = system.equals(Standings.HEDGEROW) ? "#2e7d4f" : "#a9b1b8";
            add("<text x='%d' y='%d' text-anchor='end'>%s</text>", NAME_WIDTH - 8, height + 15, system);
            add(
                    "<rect x='%d' y='%d' width='%d' height='17' rx='2' fill='%s'/>",
                    NAME_WIDTH, height + 2, length, colour);
            add("<text x='%d' y='%d'>%,.0f</text>", NAME_WIDTH + length + 6, height + 15, rate);
        });
        height += ROW + 10;
    }

    String svg() {
        return "<svg xmlns='http://www.w3.org/2000/svg' width='" + WIDTH + "' height='" + height
                + "' font-family='sans-serif' font-size='13' fill='#1f2328'>\n"
                + "<rect width='100%' height='100%' rx='6' fill='#fff'/>\n" + shapes + "</svg>\n";
    }

    private void add(String pattern, Object... values) {
        shapes.append(String.format(Locale.ROOT, pattern, values)).append('\n');
    }
}
