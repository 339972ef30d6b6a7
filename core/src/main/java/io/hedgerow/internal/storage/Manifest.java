package io.hedgerow.internal.storage;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The files of one state machine's checkpoint.
 *
 * @param id names the checkpoint's folder, on whichever member it is
 */
public record Manifest(long id, int machine, List<Item> files) {
    public static final int HASH_BYTES = 32;

    private static final Pattern FILE_NAME = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}");
    private static final long MAX_FILE_BYTES = 1L << 44;

    /** One file. {@code hash} is its SHA-256, in hexadecimal. */
    public record Item(String name, long length, String hash) {
        private static Item read(Decoder in) {
            Item item = new Item(in.string(), in.varint(), HexFormat.of().formatHex(in.raw(HASH_BYTES)));
            if (!isFileName(item.name) || item.length < 0 || item.length > MAX_FILE_BYTES) {
                throw new MalformedException("a checkpoint lists a file with an impossible name or length");
            }
            return item;
        }

        private void write(Encoder out) {
            out.string(name).varint(length).raw(HexFormat.of().parseHex(hash), 0, HASH_BYTES);
        }
    }

    /** Whether a checkpoint may hold a file of this name. No such name leads out of its folder. */
    public static boolean isFileName(String name) {
        return FILE_NAME.matcher(name).matches();
    }

    /** The files of all these, in the order in which they are sent. */
    public static List<Item> filesOf(List<Manifest> manifests) {
        return manifests.stream().flatMap(manifest -> manifest.files.stream()).toList();
    }

    public static long bytesOf(List<Manifest> manifests) {
        return filesOf(manifests).stream().mapToLong(Item::length).sum();
    }

    static Manifest read(Decoder in) {
        return new Manifest(in.i64(), in.u8(), in.list(Item::read));
    }

    void write(Encoder out) {
        out.i64(id).u8(machine).list(files, Item::write);
    }
}
