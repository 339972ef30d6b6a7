package io.hedgerow.server.auth;

import at.favre.lib.crypto.bcrypt.BCrypt;
import at.favre.lib.crypto.bcrypt.LongPasswordStrategies;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.server.rpc.Code;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Hashes and checks passwords with bcrypt, which is slow by design. So it has threads of its own, on half the cores at
 * most, and a short queue. Work whose future is cancelled in time is skipped.
 */
public final class Passwords {
    static final int MOST_WAITING = 256;

    /** bcrypt reads no more. */
    private static final int LONGEST_BYTES = 72;

    private static final long IDLE_SECONDS = 30;
    private static final Pattern HASH = Pattern.compile("\\$2[abxy]\\$(0[4-9]|[12][0-9]|3[01])\\$[./A-Za-z0-9]{53}");

    private final int cost;
    private final ThreadPoolExecutor workers;

    public Passwords(int cost) {
        this.cost = cost;
        int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
        workers = new ThreadPoolExecutor(
                threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MOST_WAITING), work -> {
                    Thread thread = new Thread(work, "hedgerow-passwords");
                    thread.setDaemon(true);
                    return thread;
                });
        workers.allowCoreThreadTimeOut(true);
    }

    public static boolean isHash(Bytes text) {
        return HASH.matcher(text.toString()).matches();
    }

    public CompletableFuture<Bytes> hash(String password) {
        if (password.getBytes(StandardCharsets.UTF_8).length > LONGEST_BYTES)
            throw Code.INVALID_ARGUMENT.because("hedgerow: a password may have " + LONGEST_BYTES + " bytes at most");
        byte[] read = partRead(password);
        return inTurn(() -> Bytes.copyOf(hashNow(read)));
    }

    /** Without a hash it takes just as long, so that its time does not tell which users exist. */
    public CompletableFuture<Boolean> matches(String password, Bytes hash) {
        byte[] read = partRead(password);
        return inTurn(() -> {
            if (isHash(hash))
                return BCrypt.verifyer(null, LongPasswordStrategies.none()).verify(read, hash.toArray()).verified;
            hashNow(read);
            return false;
        });
    }

    private byte[] hashNow(byte[] password) {
        return BCrypt.with(LongPasswordStrategies.none()).hash(cost, password);
    }

    /** Older releases of etcd took longer passwords, and hashed their start. */
    private static byte[] partRead(String password) {
        byte[] whole = password.getBytes(StandardCharsets.UTF_8);
        return Arrays.copyOf(whole, Math.min(whole.length, LONGEST_BYTES));
    }

    private <T> CompletableFuture<T> inTurn(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, workers);
        } catch (RejectedExecutionException full) {
            throw Code.RESOURCE_EXHAUSTED.because("etcdserver: too many requests");
        }
    }
}
