package io.hedgerow.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;

/** Keys that are each written once, with a value that follows from the key, and which of them were acknowledged. */
public final class WrittenKeys {
    private static final String PREFIX = "once/";
    private static final byte[] END = "once0".getBytes(UTF_8);
    private static final int PAGE = 500;

    private final int valueBytes;
    private final Set<Long> acknowledged = new ConcurrentSkipListSet<>();

    public WrittenKeys(int valueBytes) {
        this.valueBytes = valueBytes;
    }

    public void write(Client member, long id) throws IOException {
        member.put(PREFIX + id, valueOf(id));
        acknowledged.add(id);
    }

    public int count() {
        return acknowledged.size();
    }

    /** A read may fail, but its answer must be right. */
    public void assertReads(Client member, long id) throws IOException {
        assertThat(member.get(PREFIX + id)).as(PREFIX + id).isEqualTo(valueOf(id));
    }

    /** Checks that a member has every acknowledged write, and that it has applied none twice. */
    public void assertHeldBy(Client member) throws IOException {
        SortedSet<Long> missing = new TreeSet<>(acknowledged);
        String from = PREFIX;
        for (boolean more = true; more; ) {
            JsonNode page =
                    member.call("/v3/kv/range", Map.of("key", from.getBytes(UTF_8), "range_end", END, "limit", PAGE));
            for (JsonNode entry : page.path("kvs")) {
                String key = text(entry.path("key"));
                long id = Long.parseLong(key.substring(PREFIX.length()));
                assertThat(text(entry.path("value"))).as(key).isEqualTo(valueOf(id));
                assertThat(entry.path("version").asLong())
                        .as("the version of " + key)
                        .isOne();
                missing.remove(id);
                from = key + "\0";
            }
            more = page.path("more").asBoolean();
        }
        assertThat(missing).as("acknowledged writes that are missing").isEmpty();
    }

    private String valueOf(long id) {
        byte[] noise = new byte[valueBytes / 4 * 3];
        new Random(id).nextBytes(noise);
        return Base64.getEncoder().encodeToString(noise);
    }

    private static String text(JsonNode base64) {
        return new String(Base64.getDecoder().decode(base64.asText()), UTF_8);
    }
}
