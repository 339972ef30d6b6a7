package io.hedgerow.server.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.auth.User;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.StoreException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensTest {
    private static final long MINUTE = 60_000;
    private static final Caller ROOT = new Caller(Accounts.ROOT, 7);

    private final Accounts accounts = withNewSecret();
    private long now = 1_700_000_000_000L;

    @TempDir
    Path dir;

    @Test
    void aSimpleTokenWorksOnEveryMemberAndLastsWhereItIsUsed() {
        Tokens used = member(null);
        Tokens idle = member(null);
        String token = member(null).issue(Accounts.ROOT, accounts);
        assertThat(idle.holderOf(token, accounts)).isEqualTo(ROOT);
        for (int step = 0; step < 3; step++) {
            now += 4 * MINUTE;
            assertThat(used.holderOf(token, accounts)).isEqualTo(ROOT);
        }

        assertInvalid(idle, token, accounts);
        assertInvalid(member(null), token, accounts);
        assertInvalid(used, token, withNewSecret());
        now += 5 * MINUTE;
        assertInvalid(used, token, accounts);
    }

    @Test
    void manyNewTokensDisplaceTheIdleOnesOnly() {
        Tokens member = member(null);
        String idle = member.issue(Bytes.of("idle"), accounts);
        String busy = member.issue(Accounts.ROOT, accounts);
        now += 4 * MINUTE;
        List.of(idle, busy).forEach(token -> member.holderOf(token, accounts));
        now += 2 * MINUTE;
        for (int count = 0; count < Tokens.MOST_REMEMBERED; count++) {
            now++;
            member.holderOf(member.issue(Bytes.of("u" + count), accounts), accounts);
            assertThat(member.holderOf(busy, accounts)).isEqualTo(ROOT);
        }
        assertInvalid(member, idle, accounts);
    }

    @ParameterizedTest
    @CsvSource({"RS512,RSA,2048", "PS256,RSA,2048", "ES256,EC,256", "ES384,EC,384", "EdDSA,Ed25519,255"})
    void aJwtNeedsOnlyThePublicKeyAndEndsOnTime(String method, String algorithm, int bits) throws Exception {
        writePair(algorithm, bits);
        Tokens verifier = member(TokenKeys.readPair(method, dir.resolve("pub"), Optional.empty()));
        String token = member(TokenKeys.readPair(method, dir.resolve("pub"), Optional.of(dir.resolve("key"))))
                .issue(Accounts.ROOT, accounts);

        assertThat(verifier.canIssue()).isFalse();
        assertThat(new String(Base64.getUrlDecoder().decode(token.split("\\.")[1]), StandardCharsets.UTF_8))
                .isEqualTo("{\"username\":\"root\",\"revision\":7,\"exp\":1700000300}");
        now += 4 * MINUTE;
        assertThat(verifier.holderOf(token, accounts)).isEqualTo(ROOT);
        // The public key is no secret, so a token that uses it as one must not pass.
        assertInvalid(
                verifier,
                member(TokenKeys.readSecret("HS256", dir.resolve("pub"))).issue(Accounts.ROOT, accounts),
                accounts);
        now += MINUTE;
        assertInvalid(verifier, token, accounts);
    }

    @Test
    void aTokenThatIsAlteredUnsignedOrIncompleteIsInvalid() throws Exception {
        Tokens member = member(null);
        String[] parts = member.issue(Bytes.of("ann"), accounts).split("\\.");
        String claims = "{\"username\":\"root\",\"revision\":7,\"exp\":1800000000}";
        TokenKeys keys = TokenKeys.ofSecret("HS256", accounts.secret().toArray());
        assertThat(member.holderOf(keys.sign(claims), accounts)).isEqualTo(ROOT);

        for (String token : List.of(
                "abcdefgh.12",
                "..",
                keys.sign(claims) + "!!!",
                parts[0] + "." + encode(claims) + "." + parts[2],
                encode("{\"alg\":\"none\"}") + "." + encode(claims) + ".",
                encode("{\"alg\":1}") + "." + encode(claims) + "." + parts[2],
                keys.sign(claims.replace("exp", "iat")),
                keys.sign(claims.replace("}", ",\"nbf\":1750000000}")),
                keys.sign(claims.replace("root", "")),
                keys.sign(claims.replace(":7", ":0")),
                keys.sign(claims.replace(":7", ":\"7\"")))) assertInvalid(member, token, accounts);
    }

    @Test
    void anUnfitKeyIsRefusedWithItsFileAndItsFault() throws Exception {
        Path secret = Files.writeString(dir.resolve("secret"), "short");
        assertThatThrownBy(() -> TokenKeys.readSecret("HS256", secret))
                .hasMessageContainingAll(secret.toString(), "256 bits");
        writePair("EC", 256);
        Path otherKey = Files.move(dir.resolve("key"), dir.resolve("other"));
        writePair("EC", 256);
        Path pub = dir.resolve("pub");

        assertThatThrownBy(() -> TokenKeys.readPair("RS256", pub, Optional.empty()))
                .hasMessageContainingAll(pub.toString(), "no RSA key");
        assertThatThrownBy(() -> TokenKeys.readPair("ES512", pub, Optional.empty()))
                .hasMessageContaining("does not suit ES512");
        assertThatThrownBy(() -> TokenKeys.readPair("ES256", pub, Optional.of(otherKey)))
                .hasMessageContaining("is not that of " + pub);
    }

    private void writePair(String algorithm, int bits) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(bits);
        KeyPair pair = generator.generateKeyPair();
        writePem("pub", "PUBLIC KEY", pair.getPublic().getEncoded());
        writePem("key", "PRIVATE KEY", pair.getPrivate().getEncoded());
    }

    /** As an editor on Windows saves it. */
    private void writePem(String file, String label, byte[] der) throws IOException {
        Files.writeString(
                dir.resolve(file),
                "\ufeff-----BEGIN %s-----\r\n%s\r\n-----END %1$s-----\r\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
    }

    private static String encode(String json) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(StandardCharsets.UTF_8));
    }

    private Tokens member(TokenKeys keys) {
        return new Tokens(new AuthSettings(Optional.ofNullable(keys), Duration.ofMinutes(5), 4, false), () -> now);
    }

    private static void assertInvalid(Tokens member, String token, Accounts accounts) {
        assertThatThrownBy(() -> member.holderOf(token, accounts), token).isInstanceOf(StoreException.class);
    }

    private static Accounts withNewSecret() {
        User root = new User(Accounts.ROOT, Bytes.EMPTY, false, List.of(Accounts.ROOT), 1);
        return new Accounts(true, 7, 7, Tokens.newSecret(), List.of(root), List.of());
    }
}
