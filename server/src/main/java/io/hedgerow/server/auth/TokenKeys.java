package io.hedgerow.server.auth;

import io.hedgerow.tls.Pem;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.Key;
import java.security.PublicKey;
import java.util.Optional;
import javax.crypto.spec.SecretKeySpec;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/** What signs and verifies JSON web tokens, by one method. */
public final class TokenKeys {
    private final String method;
    private final @Nullable Key signing;
    private final Key verifying;

    private TokenKeys(String method, @Nullable Key signing, Key verifying) {
        this.method = method;
        this.signing = signing;
        this.verifying = verifying;
    }

    static TokenKeys ofSecret(String method, byte[] secret) {
        Key key = new SecretKeySpec(secret, "HMAC");
        return new TokenKeys(method, key, key);
    }

    /** For an {@code HS} method. The secret is every byte of the file, as in etcd. */
    public static TokenKeys readSecret(String method, Path file) throws IOException {
        byte[] secret = Pem.read(file).text().getBytes(StandardCharsets.ISO_8859_1);
        if (secret.length == 0) throw new IOException(file + " is empty");
        return ofSecret(method, secret).tried(file);
    }

    /** For the other methods. With no private key it only verifies. */
    public static TokenKeys readPair(String method, Path publicFile, Optional<Path> privateFile) throws IOException {
        String algorithm = method.equals("EdDSA") ? method : method.startsWith("ES") ? "EC" : "RSA";
        PublicKey verifying = Pem.read(publicFile).publicKey(algorithm);
        Key signing =
                privateFile.isEmpty() ? null : Pem.read(privateFile.get()).keyOf(verifying, publicFile.toString());
        return new TokenKeys(method, signing, verifying).tried(publicFile);
    }

    /** A key that is too short or of the wrong kind should stop the start, and not each sign-in. */
    private TokenKeys tried(Path file) throws IOException {
        try {
            signature().getAlgorithm().validateVerificationKey(verifying);
            return this;
        } catch (JoseException unfit) {
            throw new IOException("the key in " + file + " does not suit " + method + ": " + unfit.getMessage(), unfit);
        }
    }

    boolean canSign() {
        return signing != null;
    }

    String sign(String claims) throws JoseException {
        JsonWebSignature token = signature();
        token.setHeader("typ", "JWT");
        token.setPayload(claims);
        token.setKey(signing);
        return token.getCompactSerialization();
    }

    /** The claims of a token that was signed with these keys. */
    String verify(String text) throws JoseException {
        JsonWebSignature token = signature();
        token.setCompactSerialization(text);
        token.setKey(verifying);
        return token.getPayload();
    }

    private JsonWebSignature signature() {
        JsonWebSignature token = new JsonWebSignature();
        token.setAlgorithmConstraints(new AlgorithmConstraints(AlgorithmConstraints.ConstraintType.PERMIT, method));
        token.setAlgorithmHeaderValue(method);
        return token;
    }
}
