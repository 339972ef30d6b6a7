package io.hedgerow.server.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Encodes a {@link Reply} a piece at a time, so that one being sent takes the same memory whatever its size. It opens up
 * what is large, and leaves what is small to protobuf's own encoders. The bytes are the same as theirs.
 */
abstract class Pieces {
    /** A piece is full at this size. It is a multiple of three, so that base64 needs no padding between slices. */
    static final int PIECE_BYTES = 24 * 1024;

    /** What is left to do, innermost first. */
    private final Deque<Iterator<Runnable>> stack = new ArrayDeque<>();

    private ByteArrayOutputStream piece = new ByteArrayOutputStream(0);

    /** Writes a small message. */
    abstract void whole(Message message);

    /** The steps that write a message from those that write its fields. */
    abstract List<Runnable> message(List<Runnable> fields);

    /** Writes the only field of a message, which is neither a message nor bytes, as part of a larger one. */
    abstract void scalar(Message alone);

    /** Writes a field of messages or bytes, which has at least one value, by calling {@link #value} for each. */
    abstract void field(FieldDescriptor field, Iterator<Reply> values);

    abstract void blob(Iterator<ByteString> slices);

    final boolean hasNext() {
        while (!stack.isEmpty() && !stack.element().hasNext()) stack.pop();
        return !stack.isEmpty();
    }

    final byte[] next() {
        while (piece.size() < PIECE_BYTES && hasNext()) stack.element().next().run();
        byte[] full = piece.toByteArray();
        piece = new ByteArrayOutputStream(0);
        return full;
    }

    final void write(byte[] bytes) {
        piece.writeBytes(bytes);
    }

    /** Has steps run before whatever was left to do. */
    final void push(Iterator<Runnable> steps) {
        stack.push(steps);
    }

    final void push(Runnable... steps) {
        push(List.of(steps).iterator());
    }

    final void value(Reply reply) {
        if (reply instanceof Reply.Blob blob) {
            blob(slices(blob.bytes()));
        } else if (reply instanceof Reply.Listing listing) {
            open(listing.rest(), Map.of(listing.field(), listing.values()));
        } else if (reply instanceof Reply.Whole whole) {
            if (whole.size() <= PIECE_BYTES) whole(whole.message());
            else open(whole.message(), Map.of());
        }
    }

    private void open(Message message, Map<FieldDescriptor, Iterable<Reply>> listed) {
        Map<Integer, Runnable> byNumber = new TreeMap<>();
        message.getAllFields().forEach((field, value) -> byNumber.put(field.getNumber(), step(message, field, value)));
        listed.forEach((field, values) -> {
            Iterator<Reply> each = values.iterator();
            if (each.hasNext()) byNumber.put(field.getNumber(), () -> field(field, each));
        });
        push(message(new ArrayList<>(byNumber.values())).iterator());
    }

    private Runnable step(Message message, FieldDescriptor field, Object value) {
        List<?> values = value instanceof List<?> repeated ? repeated : List.of(value);
        return switch (field.getJavaType()) {
            case MESSAGE -> () -> field(field, map(values.iterator(), item -> Reply.of((Message) item)));
            case BYTE_STRING -> () -> field(field, map(values.iterator(), item -> new Reply.Blob((ByteString) item)));
            default ->
                () -> scalar(message.newBuilderForType().setField(field, value).build());
        };
    }

    private static Iterator<ByteString> slices(ByteString bytes) {
        return IntStream.iterate(0, from -> from < bytes.size(), from -> from + PIECE_BYTES)
                .mapToObj(from -> bytes.substring(from, Math.min(bytes.size(), from + PIECE_BYTES)))
                .iterator();
    }

    static <S, T> Iterator<T> map(Iterator<S> source, Function<S, T> mapping) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return source.hasNext();
            }

            @Override
            public T next() {
                return mapping.apply(source.next());
            }
        };
    }
}
