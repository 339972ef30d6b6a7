package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.server.client.EtcdImport;
import io.hedgerow.server.client.FileImport;
import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.Loader;
import io.hedgerow.server.proto.LeaseGrantRequest;
import io.hedgerow.server.proto.LeaseGrantResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
    private static final OptionalLong BY_DEFAULT = OptionalLong.empty();

    @TempDir
    Path dir;

    @Test
    void importsFromEtcdAndRestoresFromEtcdctlsSnapshot() throws Exception {
        try (RealEtcd etcd = new RealEtcd(dir);
                Solo imported = new Solo(dir);
                Solo restored = new Solo(dir)) {
            fill(etcd.grpc);
            RangeResponse original = etcd.grpc.all();
            long revision = original.getHeader().getRevision();
            assertThat(EtcdImport.copy(gateway(etcd.url), gateway(imported.url()), false))
                    .isEqualTo(new Loader.Summary(1202, 1, revision, 0, 0, false));
            assertThat(imported.grpc.all().getKvsList()).isEqualTo(original.getKvsList());

            Path file = dir.resolve("backup");
            Program.etcdctl(dir, imported.url(), "snapshot", "save", file.toString())
                    .awaitSuccess();
            assertThatThrownBy(() -> new FileImport(file).into(gateway(imported.url()), BY_DEFAULT))
                    .hasMessageContaining("never written to");
            assertDamageIsRefused(file, restored);

            new FileImport(file).into(gateway(restored.url()), OptionalLong.of(1000));
            assertThat(restored.grpc.all().getKvsList()).isEqualTo(original.getKvsList());
            assertThat(restored.grpc.put("next", "")).isEqualTo(revision + 1001);
            assertThat(restored.post("/v3/lease/timetolive", "{\"ID\":9,\"keys\":true}"))
                    .contains("\"grantedTTL\":\"600\"", "bGVhc2Vk");
        }
    }

    @Test
    void eachRestoreGoesOnBeyondEveryRevisionThatWasSeenBefore() throws Exception {
        Path file = dir.resolve("backup");
        RangeResponse saved;
        long seen;
        try (Solo old = new Solo(dir)) {
            old.grpc.put("key", "saved");
            saved = old.grpc.all();
            Program.etcdctl(dir, old.url(), "snapshot", "save", file.toString()).awaitSuccess();
            seen = old.grpc.put("key", "lost");
        }
        for (int time = 0; time < 2; time++) {
            try (Solo restored = new Solo(dir)) {
                new FileImport(file).into(gateway(restored.url()), BY_DEFAULT);
                assertThat(restored.grpc.all().getKvsList()).isEqualTo(saved.getKvsList());
                assertThat(restored.grpc.all().getHeader().getRevision()).isGreaterThan(seen);
                assertThat(restored.post("/v3/kv/range", "{\"key\":\"a2V5\",\"revision\":" + seen + "}"))
                        .contains("has been compacted");
                seen = restored.grpc.put("key", "lost");
            }
        }
    }

    private void assertDamageIsRefused(Path file, Solo target) throws IOException {
        byte[] whole = Files.readAllBytes(file);
        Path cut = Files.write(dir.resolve("cut"), Arrays.copyOf(whole, whole.length - 512));
        whole[whole.length / 2] ^= 1;
        for (Path damaged : List.of(cut, Files.write(dir.resolve("flipped"), whole))) {
            assertThatThrownBy(() -> new FileImport(damaged).into(gateway(target.url()), BY_DEFAULT))
                    .hasMessageContaining("damaged or cut short");
        }
        assertThat(target.grpc.all().getCount()).isZero();
    }

    private static void fill(Grpc etcd) {
        for (int batch = 0; batch < 12; batch++) {
            TxnRequest.Builder txn = TxnRequest.newBuilder();
            for (int index = 0; index < 100; index++) {
                txn.addSuccessBuilder()
                        .getRequestPutBuilder()
                        .setKey(Grpc.bytes(batch + "/" + index))
                        .setValue(Grpc.bytes("v".repeat(500)));
            }
            etcd.call("etcdserverpb.KV/Txn", txn.build(), TxnResponse.getDefaultInstance());
        }
        etcd.put("0/0", "rewritten");
        etcd.put("large", "x".repeat(1500 * 1024));
        etcd.call(
                "etcdserverpb.Lease/LeaseGrant",
                LeaseGrantRequest.newBuilder().setID(9).setTTL(600).build(),
                LeaseGrantResponse.getDefaultInstance());
        etcd.call(
                "etcdserverpb.KV/Put",
                PutRequest.newBuilder().setKey(Grpc.bytes("leased")).setLease(9).build(),
                PutResponse.getDefaultInstance());
    }

    private static Gateway gateway(String url) throws IOException {
        return new Gateway(List.of(url), null, null, null);
    }
}
