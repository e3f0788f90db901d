package io.github.headgate.internal.json;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Paths of field names, each with a meaning, that are matched as a {@link JsonScanner} reads, with no text built for a name. */
public final class FieldTree<T> {

    private final byte[] name;
    private final List<FieldTree<T>> children = new ArrayList<>(0);
    private @Nullable T meaning;

    public FieldTree() {
        this(new byte[0]);
    }

    private FieldTree(byte[] name) {
        this.name = name;
    }

    /** Each path is names joined by dots. */
    public FieldTree<T> with(T what, String... paths) {
        for (String path : paths) {
            FieldTree<T> node = this;
            for (String step : path.split("\\.", -1)) {
                byte[] text = step.getBytes(StandardCharsets.UTF_8);
                FieldTree<T> child = node.child(text, text.length);
                if (child == null) {
                    child = new FieldTree<>(text);
                    node.children.add(child);
                }
                node = child;
            }
            node.meaning = what;
        }
        return this;
    }

    public @Nullable FieldTree<T> child(byte[] text, int length) {
        for (int i = 0; i < children.size(); i++) {
            byte[] own = children.get(i).name;
            if (own.length == length && Arrays.equals(own, 0, length, text, 0, length)) {
                return children.get(i);
            }
        }
        return null;
    }

    /** Where a document stands in a tree. Nothing inside an array is on any path. */
    public static final class Position<T> {

        private final FieldTree<T> root;
        private final List<@Nullable FieldTree<T>> parents = new ArrayList<>();
        private @Nullable FieldTree<T> parent;
        private @Nullable FieldTree<T> field;

        public Position(FieldTree<T> root) {
            this.root = root;
            this.field = root;
        }

        public void open(boolean array) {
            parents.add(parent);
            parent = array ? null : field;
            field = null;
        }

        public void close() {
            parent = parents.remove(parents.size() - 1);
            field = parents.isEmpty() ? root : null;
        }

        public void name(byte[] text, int length) {
            field = parent == null ? null : parent.child(text, length);
        }

        public void reset() {
            parents.clear();
            parent = null;
            field = root;
        }

        public int depth() {
            return parents.size();
        }

        /** Whether a name that comes now can be on a path. */
        public boolean mayMatch() {
            return parent != null;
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
