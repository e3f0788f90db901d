package io.github.headgate.internal.json;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Paths of field names, each with a meaning, that are matched as a {@link JsonScanner} reads, with no text built for a name. */
public final class FieldTree<T> {

    private final byte[] name;
    private final @Nullable FieldTree<T> parent;
    private final List<FieldTree<T>> children = new ArrayList<>(0);
    private @Nullable T meaning;

    /** A bit for each child, by its length and first byte. Most names are on no path, and this tells so at once. */
    private long sketch;

    public FieldTree() {
        this(new byte[0], null);
    }

    private FieldTree(byte[] name, @Nullable FieldTree<T> parent) {
        this.parent = parent;
        this.name = name;
    }

    /** Each path is names joined by dots. */
    public FieldTree<T> with(T what, String... paths) {
        for (String path : paths) {
            FieldTree<T> node = this;
            for (String step : path.split("\\.", -1)) {
                byte[] text = step.getBytes(StandardCharsets.UTF_8);
                FieldTree<T> child = node.child(text, 0, text.length);
                if (child == null) {
                    child = new FieldTree<>(text, node);
                    node.children.add(child);
                    node.sketch |= bitOf(text, 0, text.length);
                }
                node = child;
            }
            node.meaning = what;
        }
        return this;
    }

    private static long bitOf(byte[] bytes, int from, int to) {
        return from == to ? 1 : 1L << (7 * (to - from) + bytes[from]);
    }

    public @Nullable FieldTree<T> child(byte[] bytes, int from, int to) {
        if ((sketch & bitOf(bytes, from, to)) == 0) {
            return null;
        }
        for (int i = 0; i < children.size(); i++) {
            byte[] own = children.get(i).name;
            if (own.length == to - from && Arrays.equals(own, 0, own.length, bytes, from, to)) {
                return children.get(i);
            }
        }
        return null;
    }

    public @Nullable T meaningOf(byte[] bytes, int from, int to) {
        FieldTree<T> child = child(bytes, from, to);
        return child == null ? null : child.meaning;
    }

    /** Where a document stands in a tree. Nothing inside an array is on any path. */
    public static final class Position<T> {

        private final FieldTree<T> root;

        /** The open objects that are on a path are the outermost ones: how many they are, and the last of them. */
        private int onPath;

        private @Nullable FieldTree<T> innermost;
        private int depth;
        private @Nullable FieldTree<T> field;

        public Position(FieldTree<T> root) {
            this.root = root;
            this.field = root;
        }

        public void open(boolean array) {
            if (field != null && !array) {
                innermost = field;
                onPath++;
            }
            depth++;
            field = null;
        }

        /** The closed object's field is the one at hand again, for a caller that passes over the arrays around it. */
        public void close() {
            FieldTree<T> closed = mayMatch() ? innermost : null;
            if (closed != null) {
                innermost = closed.parent;
                onPath--;
            }
            depth--;
            field = depth == 0 ? root : closed;
        }

        public void name(byte[] bytes, int from, int to) {
            field = mayMatch() && innermost != null ? innermost.child(bytes, from, to) : null;
        }

        public void reset() {
            onPath = 0;
            depth = 0;
            field = root;
        }

        public int depth() {
            return depth;
        }

        /** Whether a name that comes now can be on a path. */
        public boolean mayMatch() {
            return onPath == depth;
        }

        /** The field whose value comes next, if it is on any path. */
        public @Nullable FieldTree<T> field() {
            return field;
        }

        /** Of the value that comes next. */
        public @Nullable T meaning() {
            return field == null ? null : field.meaning;
        }
    }
}
