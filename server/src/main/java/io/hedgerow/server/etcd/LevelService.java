package io.hedgerow.server.etcd;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.server.proto.LevelRequest;
import io.hedgerow.server.proto.LevelResponse;

/** Reading and raising the format level, for a cluster with no admin port. Whoever may change members may call it. */
record LevelService(Backend backend) {
    Service service() {
        return new Service("hedgerow.Level")
                .unary(
                        "GetLevel",
                        LevelRequest.getDefaultInstance(),
                        request -> backend.cluster().formatLevel().thenApply(this::describe),
                        "hedgerow/level")
                .unary(
                        "RaiseLevel",
                        LevelRequest.getDefaultInstance(),
                        request -> backend.cluster().raiseFormatLevel().thenApply(this::describe),
                        "hedgerow/level/raise");
    }

    private LevelResponse describe(FormatLevel level) {
        backend.admission().learn(level);
        return LevelResponse.newBuilder()
                .setHeader(backend.header())
                .setCurrent(level.current())
                .setAttainable(level.attainable())
                .setNewest(level.newest())
                .addAllWaitingFor(level.waitingFor())
                .addAllCertificateMismatches(level.certificateMismatches())
                .build();
    }
}
