package io.hedgerow.planner;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hedgerow.planner.internal.model.MessageCosts;
import io.hedgerow.planner.internal.model.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What work costs on each replica's machine.
 *
 * @param messageInUs processor time to take in a message, apart from its payload
 * @param messageOutUs processor time to send one
 * @param commandUs the apply thread's time for a command, the state machine's included
 * @param byteNs processor time for each byte sent, received or logged
 * @param syncMs the time to sync a small write
 * @param diskMbPerS millions of bytes that the log can write and sync in a second
 * @param networkMbitPerS the machine's bandwidth in each direction
 */
public record MachineCosts(
        double messageInUs,
        double messageOutUs,
        double commandUs,
        double byteNs,
        double syncMs,
        double diskMbPerS,
        double networkMbitPerS) {
    /** Round figures for a small server with an SSD. They are not measurements. */
    public static final MachineCosts ASSUMED = new MachineCosts(20, 20, 1, 1, 1, 200, 1000);

    private static final int MESSAGE_BITS = 800;
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    public MachineCosts {
        Ranges.require("message_in_us", messageInUs, 0, 1e6);
        Ranges.require("message_out_us", messageOutUs, 0, 1e6);
        Ranges.require("command_us", commandUs, 0, 1e7);
        Ranges.require("byte_ns", byteNs, 0, 1e6);
        Ranges.require("sync_ms", syncMs, 0, 1e4);
        Ranges.require("disk_mb_per_s", diskMbPerS, 0.001, 1e9);
        Ranges.require("network_mbit_per_s", networkMbitPerS, 0.001, 1e9);
    }

    /** Reads a JSON object with any of the costs, named as in {@link #byName}. The rest are {@link #ASSUMED}. */
    public static MachineCosts read(Path file) throws IOException {
        try {
            if (!(JSON.readTree(TextFiles.read(file)) instanceof ObjectNode given)) {
                throw new IllegalArgumentException("expected a JSON object, such as {\"sync_ms\": 0.5}");
            }
            Map<String, Double> costs = new LinkedHashMap<>();
            for (Map.Entry<String, JsonNode> cost : given.properties()) {
                if (!cost.getValue().isNumber()) {
                    throw new IllegalArgumentException(SiteNames.quoted(cost.getKey()) + " must be a number");
                }
                costs.put(cost.getKey(), cost.getValue().doubleValue());
            }
            return ASSUMED.with(costs);
        } catch (JsonProcessingException wrong) {
            JsonLocation place = wrong.getLocation();
            String line = place == null ? "" : "line " + place.getLineNr() + ": ";
            throw new IOException(file + ": " + line + "not valid JSON: " + wrong.getOriginalMessage(), wrong);
        } catch (IllegalArgumentException wrong) {
            throw new IOException(file + ": " + wrong.getMessage(), wrong);
        }
    }

    public void write(Path file) throws IOException {
        Files.writeString(file, json() + "\n");
    }

    public String json() {
        return JSON.valueToTree(this).toPrettyString();
    }

    /** The costs under the names that files use, such as {@code sync_ms}. */
    public Map<String, Double> byName() {
        Map<String, Double> costs = new LinkedHashMap<>();
        JSON.<ObjectNode>valueToTree(this).forEachEntry((name, value) -> costs.put(name, value.doubleValue()));
        return costs;
    }

    /** These costs, with some replaced by name. */
    public MachineCosts with(Map<String, Double> changes) {
        Map<String, Double> costs = byName();
        for (String name : changes.keySet()) {
            if (!costs.containsKey(name)) {
                throw new IllegalArgumentException("unknown cost " + SiteNames.quoted(name) + "; the costs are "
                        + String.join(", ", costs.keySet()));
            }
        }
        costs.putAll(changes);
        double[] v = costs.values().stream().mapToDouble(Double::doubleValue).toArray();
        return new MachineCosts(v[0], v[1], v[2], v[3], v[4], v[5], v[6]);
    }

    /** In milliseconds, for a vote or for the envelope around a batch. */
    MessageCosts perMessage() {
        return new MessageCosts(messageInUs / 1e3, messageOutUs / 1e3, MESSAGE_BITS / (networkMbitPerS * 1e3));
    }
}
