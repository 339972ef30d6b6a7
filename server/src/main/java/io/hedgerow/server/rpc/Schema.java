package io.hedgerow.server.rpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.GenericDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The files that describe some methods, by their names and by the names of what they declare. */
final class Schema {
    private final Map<String, FileDescriptor> byName = new HashMap<>();
    private final Map<String, FileDescriptor> bySymbol = new HashMap<>();
    private final List<String> services;

    Schema(Collection<Method> methods) {
        methods.stream()
                .flatMap(method ->
                        withImports(method.request().getDescriptorForType().getFile()))
                .distinct()
                .forEach(this::addFile);
        services = methods.stream()
                .map(Method::service)
                .filter(bySymbol::containsKey)
                .distinct()
                .sorted()
                .toList();
    }

    /** The file comes first. An import may come more than once. */
    static Stream<FileDescriptor> withImports(FileDescriptor file) {
        return Stream.concat(Stream.of(file), file.getDependencies().stream().flatMap(Schema::withImports));
    }

    List<String> services() {
        return services;
    }

    Optional<FileDescriptor> fileNamed(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    Optional<FileDescriptor> fileWith(String symbol) {
        return Optional.ofNullable(bySymbol.get(symbol));
    }

    private void addFile(FileDescriptor file) {
        byName.put(file.getName(), file);
        file.getMessageTypes().forEach(this::addType);
        file.getEnumTypes().forEach(this::add);
        for (ServiceDescriptor service : file.getServices()) {
            add(service);
            service.getMethods().forEach(this::add);
        }
    }

    private void addType(Descriptor type) {
        add(type);
        type.getFields().forEach(this::add);
        type.getEnumTypes().forEach(this::add);
        type.getNestedTypes().forEach(this::addType);
    }

    private void add(GenericDescriptor symbol) {
        bySymbol.put(symbol.getFullName(), symbol.getFile());
    }
}
