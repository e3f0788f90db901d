package io.github.headgate.internal.body;

import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.internal.json.FieldTree;
import io.github.headgate.internal.json.JsonScanner;
import io.github.headgate.internal.text.CaseFolding;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a JSON request as it arrives: the selected fields, the size of the prompt, and the most output that it asks for. */
final class JsonBody implements JsonScanner.Listener {

    /** The names in all the objects that are open at one time. Each is kept, to find a second of the same name. */
    static final int MOST_OPEN_NAMES = 65_536;

    /** The most that a name takes in a set, beyond its text, and that the set takes. */
    private static final int BYTES_A_NAME = 128;

    private static final int BYTES_AN_OBJECT = 160;

    /** Memory is taken in steps, since all bodies share one lock for it. */
    private static final int MEMORY_STEP = 4096;

    /** Text that the model reads stands under these names, whatever it looks like. */
    private static final Set<String> TEXT_NAMES = Set.of("content", "text", "prompt", "input");

    /** An image or a file that the provider fetches. So is a {@code url} in one of these, or in a {@code source}. */
    private static final Set<String> REFERENCE_NAMES =
            Set.of("image_url", "document_url", "file_url", "file_id", "fileUri", "file_uri");

    /** Base64 of this length is an image or a file, whose cost has little to do with its bytes. */
    private static final int SHORTEST_ATTACHMENT = 4000;

    /** Both alphabets of base64, its line ends, and the start of a data URL. */
    private static final boolean[] IN_BASE64 = new boolean[256];

    static {
        for (char c = 0; c < 0x80; c++) {
            IN_BASE64[c] = Character.isLetterOrDigit(c) || "+/=-_\r\n:;,.".indexOf(c) >= 0;
        }
    }

    private static final int TOKENS_AN_ATTACHMENT = 1000;
    private static final int MOST_CHOICES = 128;
    private static final double MOST_OUTPUT = 1e9;
    private static final Pattern LITERAL =
            Pattern.compile("true|false|null|-?(0|[1-9]\\d{0,99})(\\.\\d{1,100})?([eE][-+]?\\d{1,3})?");

    private enum Setting {
        MOST_OUTPUT,
        CHOICES
    }

    private static final FieldTree<Setting> SETTINGS = new FieldTree<Setting>()
            .with(
                    Setting.MOST_OUTPUT,
                    "max_tokens",
                    "max_completion_tokens",
                    "max_output_tokens",
                    "n_predict",
                    "options.num_predict")
            .with(
                    Setting.MOST_OUTPUT,
                    "generationconfig.maxoutputtokens",
                    "generationconfig.max_output_tokens",
                    "generation_config.maxoutputtokens",
                    "generation_config.max_output_tokens")
            .with(Setting.CHOICES, "n", "generationconfig.candidatecount", "generation_config.candidate_count");

    private final JsonScanner scanner = new JsonScanner(this);
    private final SelectedFields.Reading reading;
    private final Charset charset;
    private final BodyMemory.Lease memory;

    /** It is not told of arrays, so that it also finds a field in each call of a batch. */
    private final FieldTree.Position<String> selected;

    private final FieldTree.Position<Setting> settings = new FieldTree.Position<>(SETTINGS);
    private final Set<FieldTree<String>> seen = new HashSet<>();
    private final Deque<Set<String>> openObjects = new ArrayDeque<>();
    private final BitSet arraysByDepth = new BitSet();
    private final ByteArrayOutputStream value = new ByteArrayOutputStream();
    private final TextSize prompt = new TextSize();
    private final TextSize string = new TextSize();
    private int openNames;
    private long unusedMemory;
    private boolean begun;
    private String lastName = "";
    private String nameOfLastOpened = "";
    private boolean mayBeAttachment;
    private long stringLength;
    private long attachments;
    private long declaredOutput = Prompt.UNDECLARED;
    private long choices = 1;

    JsonBody(SelectedFields fields, Charset charset, BodyMemory.Lease memory) {
        this.reading = fields.newReading();
        this.charset = charset;
        this.memory = memory;
        FieldTree<String> wanted = new FieldTree<>();
        fields.paths().forEach(path -> wanted.with(path, path));
        this.selected = new FieldTree.Position<>(wanted);
    }

    void feed(byte[] bytes, int from, int to) {
        scanner.feed(bytes, from, to);
        JsonScanner.Problem problem = scanner.problem();
        if (problem != null) {
            throw switch (problem) {
                case MALFORMED -> malformed();
                case TOO_DEEP -> BodyRefusedException.bad("is nested more than " + JsonScanner.DEEPEST + " deep");
                case TOKEN_TOO_LONG ->
                    BodyRefusedException.bad("has a name or a number of over " + JsonScanner.LONGEST_TOKEN + " bytes");
            };
        }
    }

    Prompt finish() {
        feed(new byte[] {' '}, 0, 1); // Ends a number that is the whole body.
        if (!scanner.isBetweenValues()) {
            throw malformed();
        }
        return new Prompt(
                Math.max(1, prompt.tokens()) + attachments * TOKENS_AN_ATTACHMENT,
                prompt.leastTokens(),
                declaredOutput == Prompt.UNDECLARED ? Prompt.UNDECLARED : declaredOutput * choices);
    }

    private void use(long bytes) {
        if (bytes > unusedMemory) {
            memory.add(bytes + MEMORY_STEP);
            unusedMemory += bytes + MEMORY_STEP;
        }
        unusedMemory -= bytes;
    }

    private static BodyRefusedException malformed() {
        return BodyRefusedException.bad("is neither well-formed JSON nor a form");
    }

    private void beginValue() {
        if (begun && settings.depth() == 0) {
            throw malformed();
        }
        begun = true;
    }

    @Override
    public void open(boolean array) {
        beginValue();
        if (selected.meaning() != null) {
            throw BodyRefusedException.notOneValue();
        }
        use(BYTES_AN_OBJECT);
        nameOfLastOpened = lastName;
        if (!array) {
            selected.open(false);
        }
        arraysByDepth.set(settings.depth(), array);
        settings.open(array);
        openObjects.push(new HashSet<>());
    }

    @Override
    public void close() {
        settings.close();
        if (!arraysByDepth.get(settings.depth())) {
            selected.close();
        }
        arraysByDepth.clear(settings.depth());
        unusedMemory += BYTES_AN_OBJECT;
        for (String name : openObjects.pop()) {
            openNames--;
            unusedMemory += memoryOf(name);
        }
    }

    private static long memoryOf(String name) {
        return BYTES_A_NAME + 2L * name.length();
    }

    @Override
    public void name(byte[] bytes, int from, int to) {
        String name = new String(bytes, from, to - from, StandardCharsets.UTF_8);
        use(memoryOf(name));
        if (!openObjects.element().add(name)) {
            throw BodyRefusedException.fieldTwice();
        }
        if (++openNames > MOST_OPEN_NAMES) {
            throw BodyRefusedException.bad("has an object of over " + MOST_OPEN_NAMES + " fields");
        }
        // Jackson reads a letter that is spelt with more bytes than UTF-8 allows, where Java reads none.
        if (selected.mayMatch() && name.indexOf(SelectedFields.UNDECODABLE) >= 0) {
            throw SelectedFields.notUtf8();
        }
        byte[] folded = selected.mayMatch() || settings.mayMatch()
                ? CaseFolding.fold(name).getBytes(StandardCharsets.UTF_8)
                : new byte[0];
        selected.name(folded, 0, folded.length);
        settings.name(folded, 0, folded.length);
        boolean inArray = !arraysByDepth.isEmpty();
        if (inArray && selected.meaning() != null) {
            throw BodyRefusedException.notOneValue();
        }
        if (!inArray && selected.field() != null && !seen.add(selected.field())) {
            throw BodyRefusedException.fieldTwice();
        }
        lastName = name;
        // The top-level names are settings. Deeper ones stand for a chat template's markers, or are part of a tool's
        // schema.
        prompt.addTokens(settings.depth() > 1 ? 1 : 0);
    }

    @Override
    public void beginString() {
        beginValue();
        value.reset();
        string.clear();
        stringLength = 0;
        mayBeAttachment = !TEXT_NAMES.contains(lastName);
    }

    @Override
    public void text(byte[] bytes, int from, int to) {
        string.add(bytes, from, to);
        stringLength += to - from;
        for (int i = from; mayBeAttachment && i < to; i++) {
            mayBeAttachment = IN_BASE64[bytes[i] & 0xff];
        }
        if (selected.meaning() != null) {
            if (stringLength > SelectedFields.LONGEST_VALUE) {
                throw SelectedFields.valueTooLong();
            }
            value.write(bytes, from, to - from);
        }
    }

    @Override
    public void endString() {
        boolean isReference = REFERENCE_NAMES.contains(lastName)
                || (lastName.equals("url")
                        && (REFERENCE_NAMES.contains(nameOfLastOpened) || nameOfLastOpened.equals("source")));
        if (isReference || (mayBeAttachment && stringLength >= SHORTEST_ATTACHMENT)) {
            attachments++;
        } else {
            prompt.add(string);
        }
        String path = selected.meaning();
        if (path != null) {
            byte[] bytes = value.toByteArray();
            // JSON is UTF-8 or nothing. Under another charset's name it is clear only as far as it is ASCII.
            reading.put(path, bytes, charset.equals(StandardCharsets.UTF_8) ? charset : StandardCharsets.US_ASCII);
        }
    }

    @Override
    public void literal(byte[] bytes, int from, int to) {
        beginValue();
        String literal = new String(bytes, from, to - from, StandardCharsets.US_ASCII);
        if (!LITERAL.matcher(literal).matches()) {
            throw malformed();
        }
        boolean number = bytes[from] <= '9';
        String path = selected.meaning();
        if (path != null && !literal.equals("null")) {
            // 7, 7.0 and 70e-1 are one value, and the same as "7".
            reading.put(
                    path, number ? new BigDecimal(literal).stripTrailingZeros().toPlainString() : literal);
        }
        Setting setting = number && bytes[from] != '-' ? settings.meaning() : null;
        if (setting == Setting.MOST_OUTPUT) {
            declaredOutput = Math.max(declaredOutput, (long) Math.min(MOST_OUTPUT, Double.parseDouble(literal)));
        } else if (setting == Setting.CHOICES) {
            choices = Math.max(choices, (long) Math.min(MOST_CHOICES, Double.parseDouble(literal)));
        } else if (settings.depth() > 1) {
            prompt.addTokens(1); // A prompt may be a list of token numbers.
        }
    }
}
