package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.rocksdb.ReadableRows;
import io.hedgerow.rocksdb.RocksStateMachine;
import io.hedgerow.rocksdb.Rows;
import java.nio.ByteBuffer;

/** The fixtures' machine in RocksDB, which must never change. A command is {@code KEY=VALUE}, or a key to delete. */
final class Shelf extends RocksStateMachine {
    @Override
    protected byte[] apply(ByteBuffer command, ApplyContext context, Rows rows) {
        String[] parts = UTF_8.decode(command).toString().split("=", -1);
        if (parts.length == 1) rows.delete(parts[0].getBytes(UTF_8));
        else rows.put(parts[0].getBytes(UTF_8), parts[1].getBytes(UTF_8));
        return new byte[0];
    }

    @Override
    protected byte[] query(ByteBuffer query, ReadableRows rows) {
        StringBuilder text = new StringBuilder();
        for (ReadableRows.Row row : rows.scanPrefix(new byte[0]))
            text.append(new String(row.key(), UTF_8) + "=" + new String(row.value(), UTF_8) + "\n");
        return text.toString().getBytes(UTF_8);
    }
}
