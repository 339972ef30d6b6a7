package io.hedgerow.rocksdb.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.rocksdb.ReadableRows;
import io.hedgerow.rocksdb.RocksStateMachine;
import io.hedgerow.rocksdb.Rows;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/**
 * How many of each item are in stock, for more items than memory holds. The command {@code bolt/m4 -3} takes three out, and
 * the query {@code bolt/} lists the first hundred items whose names begin so.
 */
public final class Warehouse extends RocksStateMachine {
    private static final int PAGE = 100;

    @Override
    protected byte[] apply(ByteBuffer command, ApplyContext context, Rows rows) {
        String[] words = UTF_8.decode(command).toString().split(" ", -1);
        if (words.length != 2 || !words[1].matches("[-+]?\\d{1,9}")) return bytes("expected ITEM CHANGE");
        byte[] item = bytes(words[0]);
        byte[] before = rows.get(item);
        long count = (before == null ? 0 : ByteBuffer.wrap(before).getLong()) + Long.parseLong(words[1]);
        if (count < 0) return bytes("not enough");
        if (count == 0) rows.delete(item);
        else rows.put(item, ByteBuffer.allocate(Long.BYTES).putLong(count).array());
        return bytes(Long.toString(count));
    }

    @Override
    protected byte[] query(ByteBuffer query, ReadableRows rows) {
        StringJoiner lines = new StringJoiner("\n");
        int listed = 0;
        for (ReadableRows.Row row : rows.scanPrefix(bytes(UTF_8.decode(query).toString()))) {
            lines.add(new String(row.key(), UTF_8) + " "
                    + ByteBuffer.wrap(row.value()).getLong());
            if (++listed == PAGE) break;
        }
        return bytes(lines.toString());
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
