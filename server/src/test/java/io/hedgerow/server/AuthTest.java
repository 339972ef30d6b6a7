package io.hedgerow.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.hedgerow.server.config.Flag;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.server.proto.WatchCreateRequest;
import io.hedgerow.server.proto.WatchRequest;
import io.hedgerow.server.proto.WatchResponse;
import io.hedgerow.server.rpc.Json;
import io.hedgerow.server.rpc.Method;
import io.hedgerow.testing.Program;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster of three with auth on. Each test has users of its own, who may read and write under their names. */
class AuthTest {
    private static final String DENIED = "etcdserver: permission denied";
    private static final String NO_USER = "etcdserver: user name is empty";
    private static final String INVALID_TOKEN = "etcdserver: invalid auth token";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Pattern BYTES = Pattern.compile("<([^>]*)>");

    /**
     * Each method, who it is open to, and a request that is beyond the rights of other users. Lease 1 holds root's key,
     * and text in angle brackets stands for its base64.
     */
    private static final String CALLS = """
            KV/Range entitled {"key":<secret>}
            KV/Put entitled {"key":<secret>}
            KV/DeleteRange entitled {"key":<secret>}
            KV/Txn entitled {"failure":[{"request_txn":{"success":[{"request_range":{"key":<secret>}}]}}]}
            KV/Compact entitled {"revision":1}
            Watch/Watch entitled {"create_request":{"key":<secret>}}
            Lease/LeaseGrant users {"TTL":600}
            Lease/LeaseRevoke entitled {"ID":1}
            Lease/LeaseKeepAlive entitled {"ID":1}
            Lease/LeaseTimeToLive entitled {"ID":1,"keys":true}
            Lease/LeaseLeases entitled {}
            Lock/Lock entitled {"name":<secret>}
            Lock/Unlock entitled {"key":<secret>}
            Election/Campaign entitled {"name":<secret>,"lease":1}
            Election/Proclaim entitled {"leader":{"name":<s>,"key":<secret>,"rev":2}}
            Election/Leader entitled {"name":<secret>}
            Election/Observe entitled {"name":<secret>}
            Election/Resign entitled {"leader":{"name":<s>,"key":<secret>,"rev":2}}
            Cluster/MemberList users {}
            Cluster/MemberAdd entitled {}
            Cluster/MemberRemove entitled {}
            Cluster/MemberUpdate entitled {}
            Cluster/MemberPromote entitled {}
            Maintenance/Status users {}
            Maintenance/Alarm entitled {"action":"DEACTIVATE"}
            Maintenance/Defragment entitled {}
            Maintenance/Hash entitled {}
            Maintenance/HashKV entitled {}
            Maintenance/MoveLeader entitled {}
            Maintenance/Snapshot entitled {}
            Auth/AuthEnable entitled {}
            Auth/AuthDisable entitled {}
            Auth/AuthStatus all {}
            Auth/Authenticate all {"name":"root","password":"root's"}
            Auth/UserAdd entitled {"name":"new"}
            Auth/UserGet entitled {"name":"root"}
            Auth/UserList entitled {}
            Auth/UserDelete entitled {"name":"ann"}
            Auth/UserChangePassword entitled {"name":"ann","password":"new"}
            Auth/UserGrantRole entitled {"user":"ann","role":"root"}
            Auth/UserRevokeRole entitled {"name":"ann","role":"ann"}
            Auth/RoleAdd entitled {"name":"new"}
            Auth/RoleGet entitled {"role":"root"}
            Auth/RoleList entitled {}
            Auth/RoleDelete entitled {"role":"ann"}
            Auth/RoleGrantPermission entitled {"name":"ann","perm":{"key":<secret>}}
            Auth/RoleRevokePermission entitled {"role":"ann","key":<ann/>,"range_end":<ann0>}
            Load/BeginLoad entitled {}
            Load/LoadPart entitled {}
            Load/FinishLoad entitled {}
            Level/GetLevel users {}
            Level/RaiseLevel entitled {}
            """;

    @TempDir
    static Path dir;

    private static DevCluster cluster;
    private static String root = "";

    @BeforeAll
    static void start() throws Exception {
        cluster = DevCluster.start(dir, 0, Map.of(Flag.BCRYPT_COST, "4"));
        cluster.ready().get(60, TimeUnit.SECONDS);
        assertThat(post("a", "", "auth/authenticate", "{\"name\":\"root\"}"))
                .startsWith("400")
                .contains("etcdserver: authentication is not enabled");
        asRoot("auth/user/add", "{\"name\":\"root\",\"password\":\"root's\"}");
        asRoot("auth/user/grant", "{\"user\":\"root\",\"role\":\"root\"}");
        enable();
        asRoot("lease/grant", "{\"ID\":1,\"TTL\":3600}");
        asRoot("kv/put", "{\"key\":<secret>,\"lease\":1}");
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    @Test
    void everyMethodAtEveryPathRefusesWhoeverLacksTheRight() throws Exception {
        Map<String, String[]> calls = new TreeMap<>();
        CALLS.lines().map(line -> line.split(" ")).forEach(call -> calls.put(call[0], call));
        // gRPC's own services, for health and reflection, show nothing of the store.
        List<Method> methods = cluster.server("b").api().get().methods().stream()
                .filter(method -> !method.name().startsWith("grpc."))
                .toList();
        assertThat(methods).map(AuthTest::shortName).containsExactlyInAnyOrderElementsOf(calls.keySet());
        String ann = addUser("ann");
        String before = asRoot("auth/status", "{}");

        Map.of("", NO_USER, "made.up", INVALID_TOKEN, ann, DENIED).forEach((token, refusal) -> {
            try (Grpc grpc = grpc("b", token)) {
                for (Method method : methods) {
                    String[] call = calls.get(shortName(method));
                    boolean open = call[1].equals("all") || (call[1].equals("users") && token.equals(ann));
                    String expected = open ? "200 " : refusal;
                    assertThat(overGrpc(grpc, method, call[2]))
                            .as("%s with '%s'", method.name(), token)
                            .contains(expected);
                    assertThat(method.gatewayPaths())
                            .allSatisfy(path -> assertThat(post("b", token, path, call[2]))
                                    .as("with '%s'", token)
                                    .contains(expected));
                }
            }
        });
        assertThat(asRoot("auth/status", "{}")).as("both revisions").isEqualTo(before);
    }

    private static String shortName(Method method) {
        return method.name().substring(method.name().indexOf('.') + 1);
    }

    private static String overGrpc(Grpc grpc, Method method, String json) {
        Message request = Json.parseRequest(withBytes(json), method.request()).orElseThrow();
        Message response =
                request instanceof WatchRequest ? WatchResponse.getDefaultInstance() : Empty.getDefaultInstance();
        try (var call = grpc.open(method.name(), response, new Metadata())) {
            return call.send(request.toBuilder()).endRequests().next() instanceof WatchResponse watch
                    ? watch.getCancelReason()
                    : "200 ";
        } catch (StatusRuntimeException refusal) {
            return refusal.getMessage();
        }
    }

    @Test
    void aUserUsesTheirOwnKeysLeasesAndLocksAndSeesThemselvesAndTheAlarms() throws Exception {
        String bob = addUser("bob");
        for (String call : List.of(
                "lease/grant {\"ID\":2,\"TTL\":600}",
                "kv/put {\"key\":<bob/k>,\"lease\":2}",
                "lease/keepalive {\"ID\":2}",
                "lease/timetolive {\"ID\":2,\"keys\":true}",
                "lock/lock {\"name\":<bob/l>,\"lease\":2}",
                "lock/unlock {\"key\":<bob/l/2>}",
                "election/campaign {\"name\":<bob/e>}",
                "election/leader {\"name\":<bob/e>}",
                "lease/revoke {\"ID\":2}",
                "auth/user/get {\"name\":\"bob\"}",
                "auth/role/get {\"role\":\"bob\"}",
                "maintenance/alarm {}")) {
            assertThat(post("c", "Bearer " + bob, call.split(" ")[0], call.split(" ")[1]))
                    .as(call)
                    .startsWith("200 ");
        }
    }

    @Test
    void aWatchEndsWithItsRightAndItsStreamGoesOn() throws Exception {
        String cat = addUser("cat");
        asRoot("auth/role/grant", "{\"name\":\"cat\",\"perm\":{\"key\":<lent>}}");
        try (Grpc grpc = grpc("b", cat);
                var stream = grpc.watch()) {
            stream.send(watch("lent", "\0")).send(watch("lent", "")).send(watch("cat/k", ""));
            assertThat(stream.next().getCancelReason())
                    .isEqualTo("rpc error: code = PermissionDenied desc = " + DENIED);
            assertThat(List.of(stream.next(), stream.next()))
                    .allMatch(created -> created.getCreated() && !created.getCanceled());
            asRoot("kv/put", "{\"key\":<lent>}");
            assertThat(stream.next().getEventsCount()).isOne();

            asRoot("auth/role/revoke", "{\"role\":\"cat\",\"key\":<lent>}");
            asRoot("kv/put", "{\"key\":<lent>}");
            WatchResponse ended = stream.next();
            assertThat(ended.getCancelReason()).endsWith(DENIED);
            assertThat(ended.getEventsList()).isEmpty();
            asRoot("kv/put", "{\"key\":<cat/k>}");
            assertThat(stream.next().getEventsCount()).isOne();
        }
    }

    @Test
    void aWatchFromANegativeRevisionIsRefusedAsInCurrentEtcd() throws Exception {
        assertThat(asRoot("watch", "{\"create_request\":{\"key\":<k>,\"start_revision\":-1}}"))
                .contains("\"canceled\":true", "required revision has been compacted");
    }

    private static WatchRequest.Builder watch(String key, String end) {
        return WatchRequest.newBuilder()
                .setCreateRequest(
                        WatchCreateRequest.newBuilder().setKey(Grpc.bytes(key)).setRangeEnd(Grpc.bytes(end)));
    }

    @Test
    void aMemberThatLagsNeitherRefusesANewRightNorHonoursARevokedOne() throws Exception {
        String put = "{\"key\":<dan/k>}";
        cluster.slow("c");
        try {
            String dan = addUser("dan");
            assertThat(post("c", dan, "kv/put", put)).startsWith("200");
            asRoot("auth/user/revoke", "{\"name\":\"dan\",\"role\":\"dan\"}");
            assertThat(post("c", dan, "kv/put", put)).startsWith("403").contains(DENIED);

            asRoot("auth/user/grant", "{\"user\":\"dan\",\"role\":\"root\"}");
            assertThat(post("c", dan, "cluster/member/remove", "{}")).contains("member not found");
            asRoot("auth/user/revoke", "{\"name\":\"dan\",\"role\":\"root\"}");
            assertThat(post("c", dan, "cluster/member/remove", "{}")).contains(DENIED);

            asRoot("auth/disable", "{}");
            assertThat(post("c", "", "kv/put", put)).startsWith("200");
            assertThat(post("c", dan, "kv/put", put)).startsWith("200");
            enable();
            assertThat(post("c", root, "kv/put", put)).startsWith("200");
            assertThat(post("c", dan, "kv/put", put)).startsWith("401").contains(INVALID_TOKEN);
        } finally {
            cluster.revive("c");
        }
    }

    @Test
    void aTokenOutlivesARestartButNotItsPasswordOrItsUser() throws Exception {
        String eve = addUser("eve");
        String range = "{\"key\":<eve/k>}";
        asRoot("maintenance/defragment", "{}");
        cluster.kill("a");
        cluster.revive("a");
        assertThat(post("a", eve, "kv/range", range)).startsWith("200");
        assertThat(post("a", "", "kv/range", range)).contains(NO_USER);

        asRoot("auth/user/changepw", "{\"name\":\"eve\",\"password\":\"new\"}");
        assertThat(post("b", eve, "kv/range", range)).contains(INVALID_TOKEN);
        assertThat(post("b", "", "auth/authenticate", "{\"name\":\"eve\",\"password\":\"eve's\"}"))
                .contains("authentication failed");
        String renewed = signIn("eve", "new");
        asRoot("auth/user/delete", "{\"name\":\"eve\"}");
        asRoot("auth/user/add", "{\"name\":\"eve\",\"password\":\"new\"}");
        assertThat(post("b", renewed, "kv/range", range)).contains(INVALID_TOKEN);
    }

    @Test
    void rootCanSignInAndTakeABackupWithoutAMajority() throws Exception {
        cluster.kill("b");
        cluster.kill("c");
        try {
            assertThat(post("a", signIn("root", "root's"), "maintenance/snapshot", "{}"))
                    .startsWith("200")
                    .contains("blob");
        } finally {
            cluster.revive("b");
            cluster.revive("c");
            cluster.ready().get(60, TimeUnit.SECONDS);
        }
    }

    @Test
    void etcdctlManagesAndUsesAccounts() {
        for (String command : List.of(
                "user add fay:pw",
                "role add fay",
                "role grant-permission fay readwrite fay/ --prefix",
                "user grant-role fay fay")) etcdctl("root:root's", command).awaitSuccess();

        assertThat(etcdctl("fay:pw", "lock fay/job echo held").awaitSuccess()).contains("held");
        assertThat(etcdctl("fay:pw", "role get fay").awaitSuccess()).contains("prefix fay/");
        Program refused = etcdctl("fay:pw", "get secret");
        assertThat(refused.awaitExit()).isNotZero();
        assertThat(refused.errors()).contains("Error: " + DENIED);
    }

    private static Program etcdctl(String user, String command) {
        return Program.etcdctl(
                dir,
                cluster.clientUrl("a").toString(),
                Stream.concat(Stream.of("--user=" + user), Stream.of(command.split(" ")))
                        .toArray(String[]::new));
    }

    @Test
    void aHashIsTakenInPlaceOfAPasswordIfItIsOne() throws Exception {
        // Made by libxcrypt's crypt().
        String hash = "$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW";
        asRoot("auth/user/add", "{\"name\":\"gil\",\"hashedPassword\":<" + hash + ">}");
        assertThat(signIn("gil", "U*U")).isNotEmpty();
        assertThat(post("a", "", "auth/authenticate", "{\"name\":\"gil\"}")).contains("authentication failed");
        assertThat(post("a", root, "auth/user/changepw", "{\"name\":\"gil\",\"hashedPassword\":<plain>}"))
                .contains("must be a bcrypt hash");
    }

    @Test
    void theDevelopmentPagesReachNoKey() throws Exception {
        assertThat(List.of(
                        send("a", "", "/dev/keys", ""),
                        send("a", "", "/dev/entry?at=YQ.0&revision=1", ""),
                        send("a", "", "/dev/write", "")))
                .allMatch(answer -> answer.contains("auth is on"));
    }

    private static void enable() throws Exception {
        asRoot("auth/enable", "{}");
        root = signIn("root", "root's");
    }

    /** Returns their token. */
    private static String addUser(String name) throws Exception {
        asRoot("auth/user/add", "{\"name\":\"%s\",\"password\":\"%1$s's\"}".formatted(name));
        asRoot("auth/role/add", "{\"name\":\"%s\"}".formatted(name));
        asRoot(
                "auth/role/grant",
                "{\"name\":\"%s\",\"perm\":{\"permType\":\"READWRITE\",\"key\":<%1$s/>,\"range_end\":<%1$s0>}}"
                        .formatted(name));
        asRoot("auth/user/grant", "{\"user\":\"%s\",\"role\":\"%1$s\"}".formatted(name));
        return signIn(name, name + "'s");
    }

    private static String signIn(String name, String password) throws Exception {
        String answer =
                post("a", "", "auth/authenticate", "{\"name\":\"%s\",\"password\":\"%s\"}".formatted(name, password));
        assertThat(answer).startsWith("200 ");
        return new ObjectMapper()
                .readTree(answer.substring("200 ".length()))
                .path("token")
                .asText();
    }

    private static String asRoot(String path, String json) throws Exception {
        String answer = post("a", root, path, json);
        assertThat(answer).as(path).startsWith("200 ");
        return answer;
    }

    private static String post(String member, String token, String path, String json) throws Exception {
        return send(member, token, "/v3/" + path, json);
    }

    /** It gives the status and the first line, since a watch never ends. */
    private static String send(String member, String token, String path, String json) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(cluster.clientUrl(member) + path))
                .timeout(Duration.ofSeconds(60))
                .POST(HttpRequest.BodyPublishers.ofString(withBytes(json)));
        if (!token.isEmpty()) request.header("Authorization", token);
        var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofLines());
        try (Stream<String> lines = response.body()) {
            return response.statusCode() + " " + lines.findFirst().orElse("");
        }
    }

    private static String withBytes(String json) {
        return BYTES.matcher(json)
                .replaceAll(text ->
                        '"' + Base64.getEncoder().encodeToString(text.group(1).getBytes(UTF_8)) + '"');
    }

    private static Grpc grpc(String member, String token) {
        Grpc grpc = new Grpc(cluster.clientUrl(member).port());
        grpc.token = token;
        return grpc;
    }
}
