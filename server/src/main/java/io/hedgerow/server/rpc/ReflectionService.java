package io.hedgerow.server.rpc;

import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Message;
import io.hedgerow.server.proto.ServerReflectionRequest;
import io.hedgerow.server.proto.ServerReflectionResponse;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** gRPC's reflection service, by which a tool such as grpcurl learns the API from the server. */
public final class ReflectionService {
    /** Both versions have the same messages. */
    private static final List<String> VERSIONS = List.of("v1", "v1alpha");

    private final Supplier<Collection<Method>> served;
    private @Nullable Schema schema;

    public ReflectionService(Supplier<Collection<Method>> served) {
        this.served = served;
    }

    public List<Method> methods() {
        return VERSIONS.stream()
                .map(version -> new Method(
                        "grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo",
                        List.of(),
                        Method.Shape.BOTH_STREAM,
                        ServerReflectionRequest.getDefaultInstance(),
                        this::converse))
                .toList();
    }

    private Call.Listener converse(Call call) {
        return new Call.Listener() {
            @Override
            public void request(Message message) {
                call.send(answer((ServerReflectionRequest) message));
            }

            @Override
            public void requestsEnded() {
                call.finish();
            }
        };
    }

    /** Made at the first request, since most servers never get one. */
    private synchronized Schema schema() {
        if (schema == null) schema = new Schema(served.get());
        return schema;
    }

    private ServerReflectionResponse answer(ServerReflectionRequest request) {
        var response = ServerReflectionResponse.newBuilder()
                .setValidHost(request.getHost())
                .setOriginalRequest(request);
        switch (request.getMessageRequestCase()) {
            case LIST_SERVICES ->
                schema().services()
                        .forEach(name -> response.getListServicesResponseBuilder()
                                .addServiceBuilder()
                                .setName(name));
            case FILE_BY_FILENAME -> describe(schema().fileNamed(request.getFileByFilename()), response);
            case FILE_CONTAINING_SYMBOL -> describe(schema().fileWith(request.getFileContainingSymbol()), response);
            case ALL_EXTENSION_NUMBERS_OF_TYPE -> {
                String type = request.getAllExtensionNumbersOfType();
                if (schema().fileWith(type).isEmpty()) notFound(response);
                else response.getAllExtensionNumbersResponseBuilder().setBaseTypeName(type);
            }
            case FILE_CONTAINING_EXTENSION -> notFound(response);
            case MESSAGEREQUEST_NOT_SET -> throw Code.INVALID_ARGUMENT.because("hedgerow: the request asks nothing");
        }
        return response.build();
    }

    private static void describe(Optional<FileDescriptor> file, ServerReflectionResponse.Builder response) {
        if (file.isEmpty()) notFound(response);
        file.stream()
                .flatMap(Schema::withImports)
                .distinct()
                .forEach(each -> response.getFileDescriptorResponseBuilder()
                        .addFileDescriptorProto(each.toProto().toByteString()));
    }

    private static void notFound(ServerReflectionResponse.Builder response) {
        response.getErrorResponseBuilder()
                .setErrorCode(Code.NOT_FOUND.number())
                .setErrorMessage("hedgerow: the API has nothing of that name");
    }
}
