package io.hedgerow.server.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Message;
import io.hedgerow.server.http.HostAndPort;
import io.hedgerow.server.proto.AuthenticateRequest;
import io.hedgerow.server.proto.AuthenticateResponse;
import io.hedgerow.server.rpc.Json;
import io.hedgerow.server.rpc.RpcException;
import io.hedgerow.tls.CertificateNames;
import io.hedgerow.tls.Credentials;
import io.hedgerow.tls.Pem;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes blocking calls, from one thread. It tries the next endpoint only if one cannot be reached, and repeats a call only
 * if it was refused for its token, so no write ever applies twice.
 */
public final class Gateway {
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;
    private static final int READ_TIMEOUT_MILLIS = 30_000;

    /** A large store is sorted before the first piece of its snapshot is sent. */
    private static final int STREAM_TIMEOUT_MILLIS = 600_000;

    private static final String NO_TOKEN = "";
    private static final String NOT_SIGNED_IN = "user name is empty";

    /** Takes the messages of a streamed response. */
    interface Receiver<R> {
        void accept(R message) throws IOException;
    }

    private final List<URI> endpoints;
    private final @Nullable SSLSocketFactory tls;
    private final @Nullable Login login;
    private @Nullable String token;

    /**
     * Prepares a client. The files are PEM, and each is optional.
     *
     * @param endpoints each a URL, or a host and port
     */
    public Gateway(List<String> endpoints, @Nullable Path authority, @Nullable Path certificate, @Nullable Path key)
            throws IOException {
        if ((certificate == null) != (key == null))
            throw new IllegalArgumentException("a certificate and its key must be given together");
        tls = authority == null && certificate == null ? null : sockets(authority, certificate, key);
        String scheme = tls == null ? "http://" : "https://";
        this.endpoints = endpoints.stream()
                .map(String::strip)
                .map(text -> endpoint(text.contains("://") ? text : scheme + text))
                .toList();
        login = null;
    }

    private Gateway(List<URI> endpoints, @Nullable SSLSocketFactory tls, @Nullable Login login) {
        this.endpoints = endpoints;
        this.tls = tls;
        this.login = login;
    }

    /** A client of the same servers that signs in as this user, if they have auth on. */
    public Gateway as(@Nullable Login user) {
        return new Gateway(endpoints, tls, user);
    }

    /** The same, as the user of another client. */
    Gateway asUserOf(Gateway other) {
        return as(other.login);
    }

    /** A client of each endpoint alone, by its URL. */
    public Map<String, Gateway> byEndpoint() {
        Map<String, Gateway> clients = new LinkedHashMap<>();
        for (var endpoint : endpoints) clients.put(endpoint.toString(), new Gateway(List.of(endpoint), tls, login));
        return clients;
    }

    private static URI endpoint(String text) {
        URI url = URI.create(text);
        if (!Set.of("http", "https").contains(String.valueOf(url.getScheme()))
                || HostAndPort.of(url).isEmpty()) {
            throw new IllegalArgumentException(
                    "the endpoint '" + text + "' is not of the form HOST:PORT, or an http or https URL");
        }
        return url;
    }

    private static SSLSocketFactory sockets(@Nullable Path authority, @Nullable Path certificate, @Nullable Path key)
            throws IOException {
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        if (authority != null) builder.trustManager(Pem.read(authority).certificates());
        if (certificate != null && key != null) {
            Credentials own = Credentials.of(Pem.read(certificate), Pem.read(key));
            builder.keyManager(own.key(), own.chain());
        }
        return ((JdkSslContext) builder.build()).context().getSocketFactory();
    }

    /**
     * Calls the method at a path under {@code /v3/}.
     *
     * @param response the default instance of the response's type
     * @throws RefusedException with the server's own words, if it refuses
     */
    public <R extends Message> R call(String path, Message request, R response) throws IOException {
        return parse(path, read(signedPost(path, request, READ_TIMEOUT_MILLIS), Integer.MAX_VALUE), response);
    }

    /** The same, but gives up on an answer whose JSON has so many bytes. */
    <R extends Message> Optional<R> callWithin(int bytes, String path, Message request, R response) throws IOException {
        HttpURLConnection connection = signedPost(path, request, READ_TIMEOUT_MILLIS);
        byte[] answer = read(connection, bytes);
        if (answer.length < bytes) return Optional.of(parse(path, answer, response));
        connection.disconnect();
        return Optional.empty();
    }

    /** Calls a method that answers with many messages. */
    <R extends Message> void stream(String path, Message request, R response, Receiver<R> receiver) throws IOException {
        try (InputStream in = signedPost(path, request, STREAM_TIMEOUT_MILLIS).getInputStream();
                MappingIterator<JsonNode> lines =
                        new ObjectMapper().readerFor(JsonNode.class).readValues(in)) {
            while (lines.hasNextValue()) {
                JsonNode line = lines.nextValue();
                if (!line.has("result"))
                    throw new IOException(line.path("error").path("message").asText("it broke off"));
                receiver.accept(parse(path, line.get("result").toString().getBytes(StandardCharsets.UTF_8), response));
            }
        }
    }

    @SuppressWarnings("unchecked") // the response is parsed with the prototype's own builder
    private static <R extends Message> R parse(String path, byte[] answer, R response) throws IOException {
        try {
            return (R) Json.parseResponse(new String(answer, StandardCharsets.UTF_8), response);
        } catch (RpcException foreign) {
            throw new IOException("the answer to /v3/" + path + " is not one that etcd's gateway would give", foreign);
        }
    }

    private HttpURLConnection signedPost(String path, Message request, int timeoutMillis) throws IOException {
        if (token == null) token = login == null ? NO_TOKEN : signIn(login);
        try {
            return post(path, request, token, timeoutMillis);
        } catch (RefusedException refusal) {
            if (!wantsNewToken(refusal)) throw refusal;
            if (login == null) {
                throw new RefusedException(
                        refusal.status(), "the server has auth on, so give --user (" + refusal.getMessage() + ")");
            }
            token = signIn(login);
            return post(path, request, token, timeoutMillis);
        }
    }

    /** A token expires, or is outdated by a change of users or roles. And auth may have been turned on or off. */
    private static boolean wantsNewToken(RefusedException refusal) {
        return refusal.status() == HttpURLConnection.HTTP_UNAUTHORIZED
                || refusal.says(NOT_SIGNED_IN)
                || refusal.says("revision of auth store is old");
    }

    private String signIn(Login user) throws IOException {
        String path = "auth/authenticate";
        var request = AuthenticateRequest.newBuilder().setName(user.user()).setPassword(user.password());
        try {
            byte[] answer = read(post(path, request.build(), NO_TOKEN, READ_TIMEOUT_MILLIS), Integer.MAX_VALUE);
            return parse(path, answer, AuthenticateResponse.getDefaultInstance())
                    .getToken();
        } catch (RefusedException refusal) {
            boolean hasNoAuth = refusal.status() == HttpURLConnection.HTTP_NOT_IMPLEMENTED;
            if (hasNoAuth || refusal.says("authentication is not enabled")) return NO_TOKEN;
            throw refusal;
        }
    }

    /** Returns a connection whose answer is no refusal, and has yet to be read. */
    private HttpURLConnection post(String path, Message request, String bearing, int timeoutMillis) throws IOException {
        byte[] body = Json.print(request).getBytes(StandardCharsets.UTF_8);
        HttpURLConnection connection = connect(path, body.length, bearing, timeoutMillis);
        int status;
        try {
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            status = connection.getResponseCode();
        } catch (IOException lost) {
            throw unanswered(connection, lost);
        }
        if (status != HttpURLConnection.HTTP_OK) throw new RefusedException(status, refusal(connection, status));
        return connection;
    }

    private HttpURLConnection connect(String path, int bodyBytes, String bearing, int timeoutMillis)
            throws IOException {
        List<String> failures = new ArrayList<>();
        for (URI endpoint : endpoints) {
            var connection =
                    (HttpURLConnection) endpoint.resolve("/v3/" + path).toURL().openConnection(Proxy.NO_PROXY);
            if (connection instanceof HttpsURLConnection secure) {
                if (tls != null) secure.setSSLSocketFactory(tls);
                if (CertificateNames.isBeyondTheJdk(secure.getURL().getHost()))
                    secure.setHostnameVerifier(CertificateNames::areShownIn);
            }
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            connection.setReadTimeout(timeoutMillis);
            // A redirect could take a password or a token to another host.
            connection.setInstanceFollowRedirects(false);
            if (!bearing.isEmpty()) connection.setRequestProperty("Authorization", bearing);
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            // Without this, the JDK silently repeats a POST whose answer was lost.
            connection.setFixedLengthStreamingMode(bodyBytes);
            try {
                connection.connect();
                return connection;
            } catch (IOException unreachable) {
                failures.add(endpoint + " (" + unreachable.getMessage() + ")");
            }
        }
        throw new IOException("cannot reach " + String.join(" or ", failures) + ". Is a server running there?");
    }

    private static byte[] read(HttpURLConnection connection, int mostBytes) throws IOException {
        try (InputStream in = connection.getInputStream()) {
            return in.readNBytes(mostBytes);
        } catch (IOException lost) {
            throw unanswered(connection, lost);
        }
    }

    private static IOException unanswered(HttpURLConnection connection, IOException lost) {
        return new IOException(
                "no answer from " + connection.getURL() + ", so a write may or may not have taken effect: "
                        + lost.getMessage(),
                lost);
    }

    private static String refusal(HttpURLConnection connection, int status) throws IOException {
        String plain = connection.getURL() + " answered with HTTP status " + status;
        String answer;
        try (InputStream in = connection.getErrorStream()) {
            answer = in == null ? "" : new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
        try {
            JsonNode error = new ObjectMapper().readTree(answer);
            return error.path("message")
                    .asText(error.path("error").path("message").asText(plain));
        } catch (JsonProcessingException notJson) {
            // etcd answers in plain text when its gateway refuses a certificate.
            String line = answer.lines().findFirst().orElse("");
            return line.matches("[\\p{Print}&&[^<]]{1,200}") ? plain + ": " + line : plain;
        }
    }
}
