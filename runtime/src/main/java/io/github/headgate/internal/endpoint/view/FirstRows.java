package io.github.headgate.internal.endpoint.view;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** Keeps the first few of many rows in some order, so that a long list needs little heap. */
final class FirstRows<T> {

    private final int most;
    private final Comparator<T> order;
    private final PriorityQueue<T> kept;

    FirstRows(int most, Comparator<T> order) {
        this.most = most;
        this.order = order;
        this.kept = new PriorityQueue<>(order.reversed());
    }

    static <T> List<T> of(int most, Comparator<T> order, Stream<T> all) {
        FirstRows<T> first = new FirstRows<>(most, order);
        all.forEach(first::add);
        return first.inOrder();
    }

    void add(T row) {
        if (kept.size() < most) {
            kept.add(row);
        } else if (order.compare(row, kept.element()) < 0) {
            kept.remove();
            kept.add(row);
        }
    }

    List<T> inOrder() {
        return kept.stream().sorted(order).toList();
    }
}
