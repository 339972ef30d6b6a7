package io.hedgerow.rocksdb;

import java.util.List;
import org.rocksdb.ColumnFamilyHandle;

/** An open database's families, in the order of their keys. Together they are one sorted map. */
record Families(List<Family> layout, List<ColumnFamilyHandle> handles) {
    int indexOf(byte[] key) {
        int first = key.length == 0 ? 0 : Byte.toUnsignedInt(key[0]);
        int index = layout.size() - 1;
        while (layout.get(index).firstByte() > first) index--;
        return index;
    }

    ColumnFamilyHandle holding(byte[] key) {
        return handles.get(indexOf(key));
    }
}
