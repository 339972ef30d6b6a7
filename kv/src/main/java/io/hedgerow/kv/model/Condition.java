package io.hedgerow.kv.model;

/**
 * A test that every key in a range must pass. If the range holds no key, a test of the value fails, and any other sees
 * zero.
 *
 * @param number what a numeric field is compared with
 * @param bytes what the key or the value is compared with
 */
public record Condition(KeyRange range, Field field, Relation relation, long number, Bytes bytes) {
    /** How the field must stand to the operand. The order of the constants is part of the stored format. */
    public enum Relation {
        EQUAL,
        NOT_EQUAL,
        LESS,
        GREATER
    }

    public static Condition absent(Bytes key) {
        return of(key, Field.VERSION, Relation.EQUAL, 0);
    }

    /** Holds while the entry is its key's newest version. */
    public static Condition unchanged(KeyValue entry) {
        return of(entry.key(), Field.MOD_REVISION, Relation.EQUAL, entry.modRevision());
    }

    public static Condition hasValue(Bytes key, Bytes value) {
        return new Condition(KeyRange.key(key), Field.VALUE, Relation.EQUAL, 0, value);
    }

    public static Condition of(Bytes key, Field field, Relation relation, long number) {
        return new Condition(KeyRange.key(key), field, relation, number, Bytes.EMPTY);
    }

    public boolean holdsFor(KeyValue entry) {
        int order = field.compare(entry, new KeyValue(bytes, bytes, number, number, number, number));
        return switch (relation) {
            case EQUAL -> order == 0;
            case NOT_EQUAL -> order != 0;
            case LESS -> order < 0;
            case GREATER -> order > 0;
        };
    }
}
