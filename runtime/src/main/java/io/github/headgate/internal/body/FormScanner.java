package io.github.headgate.internal.body;

/** Reads the selected fields of a form as its bytes arrive. Both methods may throw a {@link BodyRefusedException}. */
sealed interface FormScanner permits FormBody, MultipartBody {

    void feed(byte[] bytes, int from, int to);

    void finish();
}
