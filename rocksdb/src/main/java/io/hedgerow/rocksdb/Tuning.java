package io.hedgerow.rocksdb;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ChecksumType;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.WriteOptions;

/** RocksDB's options for one database. They live in native memory, and are closed after the database. */
final class Tuning implements AutoCloseable {
    /** Members exchange these files, so a newer RocksDB must not choose a format that an older member cannot read. */
    private static final int TABLE_FORMAT = 6;

    private static final long KIB = 1 << 10;
    private static final long MIB = 1 << 20;
    private static final int BLOOM_BITS_PER_KEY = 10;
    private static final int LEVEL_0_FILES_THAT_STOP_WRITES = 48;
    private static final long COMPACTION_DEBT_THAT_STOPS_WRITES = 64L << 30;

    private final List<AbstractNativeReference> owned = new ArrayList<>();
    private final RocksMemory.Share memory;

    Tuning(RocksMemory.Share memory) {
        this.memory = memory;
    }

    DBOptions database(boolean create) {
        return own(new DBOptions())
                .setCreateIfMissing(create)
                .setCreateMissingColumnFamilies(create)
                .setParanoidChecks(true)
                .setAvoidFlushDuringShutdown(true)
                .setWriteBufferManager(memory.writeBuffers())
                .setMaxBackgroundJobs(
                        Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors() / 2)))
                // With a limit, opening reads only a few files, and the rest when they are needed.
                .setMaxOpenFiles(1024)
                .setMaxFileOpeningThreads(1)
                .setSkipStatsUpdateOnDbOpen(true)
                // Each checkpoint copies the manifest.
                .setMaxManifestFileSize(256 * KIB)
                // Writing out steadily keeps the syncs of Hedgerow's log from waiting behind a whole file.
                .setBytesPerSync(MIB)
                .setAllowFAllocate(false)
                // A reader that lets go of the last reference to a file should not be the one to delete it.
                .setAvoidUnnecessaryBlockingIO(true)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setMaxLogFileSize(MIB)
                .setKeepLogFileNum(2)
                .setStatsDumpPeriodSec(0)
                .setStatsPersistPeriodSec(0);
    }

    /** A write that must wait fails instead, because inside RocksDB it would also wait for room on a full disk. */
    WriteOptions writes() {
        return own(new WriteOptions()).setDisableWAL(true).setNoSlowdown(true);
    }

    FlushOptions flushes(boolean wait) {
        return own(new FlushOptions()).setWaitForFlush(wait).setAllowWriteStall(true);
    }

    ColumnFamilyOptions family(Family.Shape shape) {
        ColumnFamilyOptions options = anyFamily();
        BlockBasedTableConfig tables = anyTables();
        switch (shape) {
            case GENERAL -> {
                // A block that does not shrink is stored as it is.
                options.setCompressionType(CompressionType.LZ4_COMPRESSION)
                        .setWriteBufferSize(32 * MIB)
                        .setTargetFileSizeBase(32 * MIB)
                        .setMaxBytesForLevelBase(128 * MIB);
                filterByKey(tables);
            }
            case APPENDED -> {
                // New files overlap no others, so they move down the levels without being rewritten.
                options.setWriteBufferSize(32 * MIB).setTargetFileSizeBase(32 * MIB);
                tables.setBlockSize(8 * KIB);
            }
            case INDEX -> {
                options.setWriteBufferSize(16 * MIB)
                        .setTargetFileSizeBase(16 * MIB)
                        .setMaxBytesForLevelBase(64 * MIB)
                        .setLevel0FileNumCompactionTrigger(6)
                        .setMemtablePrefixBloomSizeRatio(0.02)
                        .setMemtableWholeKeyFiltering(true);
                filterByKey(tables);
            }
        }
        return options.setTableFormatConfig(tables);
    }

    private ColumnFamilyOptions anyFamily() {
        // Otherwise closing a view has each file that reached the last level rewritten, only to clear its sequence
        // numbers. The option has no setter in Java.
        Properties unlisted = new Properties();
        unlisted.setProperty("bottommost_file_compaction_delay", Integer.toString(30 * 24 * 60 * 60));
        return own(Objects.requireNonNull(ColumnFamilyOptions.getColumnFamilyOptionsFromProps(unlisted)))
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setLevelCompactionDynamicLevelBytes(true)
                .setArenaBlockSize(128 * KIB)
                // These leave no stage at which RocksDB meters writes: it would charge each refused attempt as a write.
                .setMaxWriteBufferNumber(3)
                .setLevel0SlowdownWritesTrigger(LEVEL_0_FILES_THAT_STOP_WRITES)
                .setLevel0StopWritesTrigger(LEVEL_0_FILES_THAT_STOP_WRITES)
                .setSoftPendingCompactionBytesLimit(COMPACTION_DEBT_THAT_STOPS_WRITES)
                .setHardPendingCompactionBytesLimit(COMPACTION_DEBT_THAT_STOPS_WRITES);
    }

    /** Indexes and filters are read in pieces through the cache, so that memory does not grow with the state. */
    private BlockBasedTableConfig anyTables() {
        return new BlockBasedTableConfig()
                .setFormatVersion(TABLE_FORMAT)
                .setChecksumType(ChecksumType.kXXH3)
                .setBlockCache(memory.cache())
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true)
                .setPinTopLevelIndexAndFilter(true);
    }

    private void filterByKey(BlockBasedTableConfig tables) {
        tables.setFilterPolicy(own(new BloomFilter(BLOOM_BITS_PER_KEY))).setPartitionFilters(true);
    }

    private <T extends AbstractNativeReference> T own(T options) {
        owned.add(options);
        return options;
    }

    @Override
    public void close() {
        owned.forEach(AbstractNativeReference::close);
    }
}
