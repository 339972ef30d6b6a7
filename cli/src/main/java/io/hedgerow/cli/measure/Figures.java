package io.hedgerow.cli.measure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Prints a record of measurements under its components' names. */
final class Figures {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    private static final int MIN_COLUMN = 11;

    private Figures() {}

    static ObjectNode asJson(Record figures) {
        return MAPPER.valueToTree(figures);
    }

    /** A line for each figure, and a table for each list of records. */
    static String asText(Record figures) {
        List<String> lines = new ArrayList<>();
        asJson(figures).forEachEntry((name, value) -> {
            if (!value.isArray()) {
                lines.add("%-28s %s".formatted(name, value.asText()));
                return;
            }
            lines.add("");
            lines.add(row(value.path(0), Map.Entry::getKey));
            value.forEach(row -> lines.add(row(row, cell -> cell.getValue().asText())));
        });
        return String.join(System.lineSeparator(), lines);
    }

    private static String row(JsonNode cells, Function<Map.Entry<String, JsonNode>, String> text) {
        return cells.propertyStream()
                .map(cell -> ("%" + Math.max(MIN_COLUMN, cell.getKey().length()) + "s").formatted(text.apply(cell)))
                .collect(Collectors.joining("  "));
    }
}
