package io.hedgerow.server.auth;

import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.server.http.Exchange;
import io.hedgerow.tls.CertificateNames;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Says who made a request: the holder of its token or, if it has none, the user in its certificate. Thread-safe. */
public final class Callers {
    private static final String BEARER = "Bearer ";
    private static final long PATIENCE_MILLIS = 1000;
    private static final int MOST_LEFTOVERS = 4096;
    private static final int MOST_CERTIFICATES = 256;

    private final KeyValueStore store;
    private final Tokens tokens;
    private final boolean usesCertificates;
    private final Map<X509Certificate, Caller> certified = new ConcurrentHashMap<>();

    /** The hashes of tokens that clients still send although auth is off. */
    private final Set<Integer> leftovers = ConcurrentHashMap.newKeySet();

    public Callers(KeyValueStore store, AuthSettings settings) {
        this.store = store;
        tokens = new Tokens(settings, System::currentTimeMillis);
        usesCertificates = settings.certificateNames();
    }

    public Tokens tokens() {
        return tokens;
    }

    /** Refuses an invalid token as the store would. While auth is off, tokens are ignored. */
    public Caller identify(String token, Exchange exchange, Accounts accounts) {
        if (accounts.isEnabled() && !token.isEmpty())
            return tokens.holderOf(token.startsWith(BEARER) ? token.substring(BEARER.length()) : token, accounts);
        if (!usesCertificates) return Caller.ANONYMOUS;
        return exchange.clientCertificate().map(this::namedIn).orElse(Caller.ANONYMOUS);
    }

    private Caller namedIn(X509Certificate certificate) {
        if (certified.size() > MOST_CERTIFICATES) certified.clear();
        return certified.computeIfAbsent(
                certificate,
                fresh -> new CertificateNames(fresh)
                        .commonName()
                        .map(Caller::named)
                        .orElse(Caller.ANONYMOUS));
    }

    /** Whether a request comes from a user, or auth is off. It says no only after catching up. */
    public CompletableFuture<Boolean> isUser(String token, Exchange exchange) {
        if (isUser(token, exchange, store.localAccounts())) return CompletableFuture.completedFuture(true);
        return freshAccounts().thenApplyAsync(fresh -> isUser(token, exchange, fresh), exchange::execute);
    }

    private boolean isUser(String token, Exchange exchange, Accounts accounts) {
        try {
            accounts.rightsOf(identify(token, exchange, accounts));
            return true;
        } catch (StoreException refusal) {
            return false;
        }
    }

    /** Whether a token suggests that auth was turned on, and that this member has yet to hear of it. */
    public boolean isAhead(String token, Accounts known) {
        return !known.isEnabled() && !token.isEmpty() && !leftovers.contains(token.hashCode());
    }

    /** The cluster's accounts or, if no majority answers soon, this member's: status and backups are wanted most then. */
    public CompletableFuture<Accounts> freshAccounts() {
        return store.accounts()
                .orTimeout(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionally(failure -> store.localAccounts());
    }

    /** Notes that a token has been compared with fresh accounts, so that it causes no further wait. */
    public void caughtUpWith(String token, Accounts fresh) {
        if (!isAhead(token, fresh)) return;
        if (leftovers.size() > MOST_LEFTOVERS) leftovers.clear();
        leftovers.add(token.hashCode());
    }
}
