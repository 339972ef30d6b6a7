package io.hedgerow.rocksdb;

/**
 * A column family: the rows whose keys begin with a byte from {@code firstByte} up to the next family's. Each has files of
 * its own, so that compacting one does not rewrite another. Names and bounds are part of the format on disk.
 */
record Family(String name, int firstByte, Shape shape) {
    /** RocksDB wants one family of this name in every database. */
    static final String DEFAULT = "default";

    /** How a family's rows are written and read. It decides only how they are tuned. */
    enum Shape {
        /** Nothing is known. */
        GENERAL,
        /** Large values under ascending keys, which are looked up only if they exist. */
        APPENDED,
        /** Small values in any order, which are often looked up in vain. */
        INDEX
    }
}
