package io.hedgerow.kv.model;

/** A part of a {@link KeyValue} to sort or compare by. The order of the constants is part of the stored format. */
public enum Field {
    KEY,
    VALUE,
    VERSION,
    CREATE_REVISION,
    MOD_REVISION,
    LEASE;

    /** Orders two entries by this field. */
    public int compare(KeyValue left, KeyValue right) {
        return switch (this) {
            case KEY -> left.key().compareTo(right.key());
            case VALUE -> left.value().compareTo(right.value());
            case VERSION -> Long.compare(left.version(), right.version());
            case CREATE_REVISION -> Long.compare(left.createRevision(), right.createRevision());
            case MOD_REVISION -> Long.compare(left.modRevision(), right.modRevision());
            case LEASE -> Long.compare(left.lease(), right.lease());
        };
    }
}
