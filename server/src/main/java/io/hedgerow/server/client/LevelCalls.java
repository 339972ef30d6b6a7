package io.hedgerow.server.client;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.server.proto.LevelRequest;
import io.hedgerow.server.proto.LevelResponse;
import java.io.IOException;
import java.net.HttpURLConnection;

/** The format level, through a server's client port. */
public record LevelCalls(Gateway gateway) {
    public FormatLevel read() throws IOException {
        return call("hedgerow/level");
    }

    public FormatLevel raise() throws IOException {
        return call("hedgerow/level/raise");
    }

    private FormatLevel call(String path) throws IOException {
        try {
            LevelResponse level =
                    gateway.call(path, LevelRequest.getDefaultInstance(), LevelResponse.getDefaultInstance());
            return new FormatLevel(
                    level.getCurrent(),
                    level.getAttainable(),
                    level.getNewest(),
                    level.getWaitingForList(),
                    level.getCertificateMismatchesList());
        } catch (RefusedException refusal) {
            if (refusal.status() != HttpURLConnection.HTTP_NOT_FOUND) throw refusal;
            throw new RefusedException(
                    refusal.status(),
                    "the server asked runs an older release, or is not Hedgerow; upgrade every member");
        }
    }
}
