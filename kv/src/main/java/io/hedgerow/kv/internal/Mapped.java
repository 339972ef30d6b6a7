package io.hedgerow.kv.internal;

import java.util.AbstractList;
import java.util.List;
import java.util.function.Function;

/** A list whose items are made from another's whenever they are asked for, so that it takes no memory of its own. */
public final class Mapped<S, T> extends AbstractList<T> {
    private final List<S> source;
    private final Function<S, T> mapping;

    public Mapped(List<S> source, Function<S, T> mapping) {
        this.source = source;
        this.mapping = mapping;
    }

    @Override
    public T get(int index) {
        return mapping.apply(source.get(index));
    }

    @Override
    public int size() {
        return source.size();
    }
}
