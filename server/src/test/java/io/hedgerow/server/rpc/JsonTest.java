package io.hedgerow.server.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.server.client.Loader;
import io.hedgerow.server.proto.Part;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void objectsAfterTheFirstAreNotRead() {
        assertThatThrownBy(() -> Json.parseRequest("{}{\"never ends", Part.getDefaultInstance()))
                .hasMessageContaining("expected one object");
    }

    @Test
    void theFullestPartOfALoadIsWithinTheLimits() {
        Part.Builder part = Part.newBuilder();
        int bytes = 0;
        for (int id = 1; bytes < Loader.PART_BYTES; id++) {
            bytes += part.addLeasesBuilder().setId(id).setMillis(1).build().getSerializedSize();
        }
        assertThat(Json.parseRequest(Json.print(part.build()), Part.getDefaultInstance()))
                .contains(part.build());
    }
}
