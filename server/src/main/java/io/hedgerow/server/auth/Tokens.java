package io.hedgerow.server.auth;

import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Issues and checks tokens. Every token is signed, so any member can check it and signing in writes nothing. A simple
 * token is signed with the cluster's own secret, and each use extends its life on the member that sees it. Thread-safe.
 */
public final class Tokens {
    static final int MOST_REMEMBERED = 10_000;

    private static final int SECRET_BYTES = 32;

    /** The decoder skips other characters, so one token could otherwise fill the memory with spellings of itself. */
    private static final Pattern COMPACT_FORM = Pattern.compile("[\\w-]++\\.[\\w-]++\\.[\\w-]++");
    /** Calls in quick succession then do not all write to one field. */
    private static final long LEAST_EXTENSION_MILLIS = 100;

    /** A token whose signature has been checked. */
    private static final class Known {
        final Caller caller;
        final Bytes secret;
        volatile long expiry;

        Known(Claims claims, Bytes secret) {
            this.secret = secret;
            caller = claims.caller();
            expiry = claims.expiry();
        }
    }

    private final AuthSettings settings;
    private final long lifeMillis;
    private final LongSupplier clock;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    /** The clock gives milliseconds since 1970. */
    public Tokens(AuthSettings settings, LongSupplier clock) {
        this.settings = settings;
        this.clock = clock;
        lifeMillis = settings.tokenLife().toMillis();
    }

    public static Bytes newSecret() {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return Bytes.copyOf(secret);
    }

    /** False on a member that was given only a public key. */
    public boolean canIssue() {
        return settings.jwtKeys().map(TokenKeys::canSign).orElse(true);
    }

    /** For a user whose password was checked against these accounts. */
    public String issue(Bytes user, Accounts accounts) {
        return new Claims(new Caller(user, accounts.revision()), clock.getAsLong() + lifeMillis)
                .signedWith(keys(accounts));
    }

    /** Whose token it is. Auth must be on, and it is for {@link Accounts#rightsOf} to say whether they are still a user. */
    Caller holderOf(String token, Accounts accounts) {
        long now = clock.getAsLong();
        Known seen = known.get(token);
        if (seen == null || !seen.secret.equals(accounts.secret())) seen = verify(token, accounts, now);
        if (now >= seen.expiry) throw invalid();
        if (settings.jwtKeys().isEmpty() && now + lifeMillis - seen.expiry >= LEAST_EXTENSION_MILLIS)
            seen.expiry = now + lifeMillis;
        return seen.caller;
    }

    private Known verify(String token, Accounts accounts, long now) {
        if (!COMPACT_FORM.matcher(token).matches()) throw invalid();
        Claims claims = Claims.of(token, keys(accounts), now).orElseThrow(Tokens::invalid);
        if (now >= claims.expiry()) throw invalid();
        Known verified = new Known(claims, accounts.secret());
        if (known.size() >= MOST_REMEMBERED) forgetIdlest();
        known.put(token, verified);
        return verified;
    }

    private synchronized void forgetIdlest() {
        known.entrySet().stream()
                .map(entry -> Map.entry(entry.getKey(), entry.getValue().expiry))
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .skip(MOST_REMEMBERED * 3L / 4)
                .forEach(idle -> known.remove(idle.getKey()));
    }

    private TokenKeys keys(Accounts accounts) {
        return settings.jwtKeys()
                .orElseGet(() -> TokenKeys.ofSecret("HS256", accounts.secret().toArray()));
    }

    private static StoreException invalid() {
        return new StoreException(StoreException.Reason.TOKEN_OBSOLETE);
    }
}
