package io.hedgerow.server.auth;

import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.model.Bytes;
import java.util.Optional;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.MalformedClaimException;
import org.jose4j.jwt.NumericDate;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.JoseException;

/** What a token says, under etcd's names. Times are milliseconds since 1970. */
record Claims(Caller caller, long expiry) {
    private static final String USER = "username";
    private static final String REVISION = "revision";
    private static final int MILLIS_TO_ROUND_UP = 999;

    String signedWith(TokenKeys keys) {
        JwtClaims claims = new JwtClaims();
        claims.setStringClaim(USER, caller.user().toString());
        claims.setClaim(REVISION, caller.tokenRevision());
        claims.setExpirationTime(NumericDate.fromMilliseconds(expiry + MILLIS_TO_ROUND_UP));
        try {
            return keys.sign(claims.toJson());
        } catch (JoseException failure) {
            throw new IllegalStateException("a token cannot be signed: " + failure.getMessage(), failure);
        }
    }

    /** Empty unless the keys signed it, it is complete, and its time has begun. It may have expired. */
    static Optional<Claims> of(String token, TokenKeys keys, long now) {
        try {
            JwtClaims claims = JwtClaims.parse(keys.verify(token));
            String user = claims.getStringClaimValue(USER);
            Long revision = claims.getClaimValue(REVISION, Long.class);
            NumericDate expiry = claims.getExpirationTime();
            NumericDate start = claims.getNotBefore();
            if (user == null || user.isEmpty() || revision == null || revision < 1 || expiry == null)
                return Optional.empty();
            if (start != null && start.getValueInMillis() > now) return Optional.empty();
            return Optional.of(new Claims(new Caller(Bytes.of(user), revision), expiry.getValueInMillis()));
        } catch (JoseException | InvalidJwtException | MalformedClaimException | RuntimeException invalid) {
            // The library also throws unchecked exceptions, at a header with values of the wrong type.
            return Optional.empty();
        }
    }
}
