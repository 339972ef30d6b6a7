package io.hedgerow.server.client;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.proto.RangeResponse;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads every key at one revision, in pages of a few megabytes. etcd limits a page only by its number of keys, so each
 * limit follows from the size of the page before. A page that turns out far too large is dropped, and asked for in parts.
 */
final class KeyPages {
    private static final long WANTED_BYTES = 2 << 20;
    private static final int LARGEST_JSON_BYTES = 16 << 20;
    private static final int FIRST_KEYS = 8;
    private static final int MOST_KEYS = 500;

    private final Gateway source;
    private KeyRange rest = KeyRange.ALL;
    private long revision;
    private long limit = FIRST_KEYS;

    KeyPages(Gateway source) {
        this.source = source;
    }

    /** The next page. The first fixes the revision, and each says whether there are more. */
    RangeResponse next() throws IOException {
        RangeResponse page = fetch();
        if (revision == 0) revision = page.getHeader().getRevision();
        int count = page.getKvsCount();
        if (count > 0) {
            rest = rest.after(Bytes.copyOf(page.getKvs(count - 1).getKey().toByteArray()));
            long fitting = count * WANTED_BYTES / page.getSerializedSize();
            limit = Math.max(1, Math.min(fitting, Math.min(2 * limit, MOST_KEYS)));
        }
        return page;
    }

    private RangeResponse fetch() throws IOException {
        for (; limit > 1; limit = Math.max(1, limit / FIRST_KEYS)) {
            Optional<RangeResponse> page = source.callWithin(
                    LARGEST_JSON_BYTES,
                    "kv/range",
                    Keys.range(rest, revision, limit),
                    RangeResponse.getDefaultInstance());
            if (page.isPresent()) return page.get();
        }
        return new Keys(source).get(rest, revision, 1);
    }
}
