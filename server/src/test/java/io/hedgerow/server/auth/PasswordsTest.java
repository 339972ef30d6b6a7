package io.hedgerow.server.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.model.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PasswordsTest {
    @Test
    void onlyThePasswordMatchesAndNothingMatchesWhatIsNoHash() {
        Passwords passwords = new Passwords(4);
        String longest = "\u00e9".repeat(36);
        for (String password : List.of("", "secret", longest)) {
            Bytes hash = passwords.hash(password).join();
            assertThat(hash.toString()).startsWith("$2a$04$");
            assertThat(passwords.matches(password, hash).join()).isTrue();
            assertThat(passwords.matches("x" + password, hash).join()).isFalse();
            assertThat(passwords.matches(password + "x", hash).join()).isEqualTo(password.equals(longest));
            assertThat(passwords.matches(password, Bytes.of(password)).join()).isFalse();
        }
        assertThatThrownBy(() -> passwords.hash(longest + "x")).hasMessageContaining("72 bytes");
    }

    @Test
    void aFloodIsRefusedOnceTheQueueIsFull() {
        Passwords passwords = new Passwords(10);
        List<CompletableFuture<Boolean>> checks = new ArrayList<>();
        try {
            assertThatThrownBy(() -> {
                        while (checks.size() < 4 * Passwords.MOST_WAITING)
                            checks.add(passwords.matches("guess", Bytes.EMPTY));
                    })
                    .hasMessage("etcdserver: too many requests");
            assertThat(checks).hasSizeGreaterThanOrEqualTo(Passwords.MOST_WAITING);
        } finally {
            checks.forEach(check -> check.cancel(false));
        }
    }
}
