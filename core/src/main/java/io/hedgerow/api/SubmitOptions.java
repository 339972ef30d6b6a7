package io.hedgerow.api;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Conditions on a command, which its group checks before applying it. They need format level 2. Immutable. */
public final class SubmitOptions {
    /** No conditions. */
    public static final SubmitOptions NONE = new SubmitOptions(null, Duration.ZERO, 1);

    private static final Duration USUAL_RETENTION = Duration.ofMinutes(5);
    private static final Duration MIN_RETENTION = Duration.ofSeconds(1);
    private static final Duration MAX_RETENTION = Duration.ofDays(366);

    private final @Nullable String key;
    private final Duration keyRetention;
    private final int version;

    private SubmitOptions(@Nullable String key, Duration keyRetention, int version) {
        this.key = key;
        this.keyRetention = keyRetention;
        this.version = version;
    }

    /** As {@link #withKey(String, Duration)}, for five minutes. */
    public SubmitOptions withKey(String idempotencyKey) {
        return withKey(idempotencyKey, USUAL_RETENTION);
    }

    /**
     * Makes the command safe to repeat. Of all submits with this key, on any member or client, the group applies the first,
     * and answers the others with its result. One that has the key but another command is rejected.
     *
     * @param retention for how long after the first a repeat is recognised, from a second to a year. Give the same each
     *     time. A group holds a million keys, and rejects further ones as {@code OVERLOADED} until some expire.
     */
    public SubmitOptions withKey(String idempotencyKey, Duration retention) {
        if (idempotencyKey.isEmpty()) throw new IllegalArgumentException("an idempotency key cannot be empty");
        if (retention.compareTo(MIN_RETENTION) < 0 || retention.compareTo(MAX_RETENTION) > 0) {
            throw new IllegalArgumentException("a key is kept from a second to a year, not for " + retention);
        }
        return new SubmitOptions(idempotencyKey, retention, version);
    }

    /**
     * Has the command rejected, on every replica alike, unless the group has agreed on this {@linkplain
     * StateMachine#version version} of its machine or a later one.
     */
    public SubmitOptions needingVersion(int least) {
        if (least < 1) throw new IllegalArgumentException("versions count from 1, and cannot be " + least);
        return new SubmitOptions(key, keyRetention, least);
    }

    public Optional<String> key() {
        return Optional.ofNullable(key);
    }

    /** Zero if there is no key. */
    public Duration keyRetention() {
        return keyRetention;
    }

    public int version() {
        return version;
    }

    /** Whether they ask for nothing. */
    public boolean isEmpty() {
        return key == null && version == 1;
    }
}
