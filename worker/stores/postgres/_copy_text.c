/* worker.stores.postgres._copy_text: `by_reference` of copy_text.py, byte for byte. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define MOST_DIGITS 20

typedef struct {
    char *bytes;
    size_t used, capacity;
} buffer;

/* Where up to `size` more bytes may be written, or NULL with an exception set. */
static char *make_room(buffer *out, size_t size) {
    if (size >= out->capacity - out->used) {
        size_t needed = out->used + size, capacity = 2 * needed + 1;
        char *bytes = needed < PY_SSIZE_T_MAX / 2 ? PyMem_Realloc(out->bytes, capacity) : NULL;
        if (!bytes) return (char *)PyErr_NoMemory();
        out->bytes = bytes, out->capacity = capacity;
    }
    return out->bytes + out->used;
}

/* Each of these returns 1, or 0 with an exception set. None runs any Python code, so nothing can
 * change a row while it is being written. */

static int put(buffer *out, const char *bytes, size_t size) {
    char *to = make_room(out, size);
    if (!to) return 0;
    memcpy(to, bytes, size);
    out->used += size;
    return 1;
}

static int put_integer(buffer *out, PyObject *value) {
    long long number = PyLong_AsLongLong(value);
    if (number == -1 && PyErr_Occurred()) return 0;
    unsigned long long rest = number < 0 ? 0 - (unsigned long long)number : (unsigned long long)number;
    char digits[MOST_DIGITS], *end = digits + MOST_DIGITS, *first = end;
    do *--first = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) *--first = '-';
    return put(out, first, end - first);
}

static int put_text(buffer *out, PyObject *value) {
    static const char escapes[256] = {['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    char *to = text ? make_room(out, 2 * (size_t)size) : NULL;
    if (!to) return 0;
    for (Py_ssize_t i = 0; i < size; i++) {
        char escape = escapes[(unsigned char)text[i]];
        if (escape) *to++ = '\\';
        *to++ = escape ? escape : text[i];
    }
    out->used = to - out->bytes;
    return 1;
}

static int put_packed(buffer *out, PyObject *numbers) {
    Py_ssize_t count = PySequence_Fast_GET_SIZE(numbers);
    char *to = put(out, "\\\\x", 3) ? make_room(out, 2 * (size_t)count) : NULL;
    if (!to) return 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        size_t number = PyLong_AsSize_t(PySequence_Fast_GET_ITEM(numbers, i));
        if (number > 255) {
            PyErr_SetString(PyExc_ValueError, "a packed number must be from 0 to 255");
            return 0;
        }
        *to++ = "0123456789abcdef"[number / 16];
        *to++ = "0123456789abcdef"[number % 16];
    }
    out->used = to - out->bytes;
    return 1;
}

static int put_value(buffer *out, PyObject *value) {
    if (value == Py_None) return put(out, "\\N", 2);
    if (PyUnicode_Check(value)) return put_text(out, value);
    if (PyLong_Check(value)) return put_integer(out, value);
    if (PyList_Check(value) || PyTuple_Check(value)) return put_packed(out, value);
    PyErr_Format(PyExc_TypeError, "a column cannot hold %s", Py_TYPE(value)->tp_name);
    return 0;
}

static int put_row(buffer *out, PyObject *row) {
    if (!PyTuple_Check(row)) {
        PyErr_SetString(PyExc_TypeError, "a row is a tuple");
        return 0;
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(row); i++)
        if ((i && !put(out, "\t", 1)) || !put_value(out, PyTuple_GET_ITEM(row, i))) return 0;
    return put(out, "\n", 1);
}

static PyObject *format_rows(PyObject *Py_UNUSED(module), PyObject *rows) {
    PyObject *iterator = PyObject_GetIter(rows), *row;
    if (!iterator) return NULL;
    buffer out = {0};
    for (int written = 1; written && (row = PyIter_Next(iterator));) {
        written = put_row(&out, row);
        Py_DECREF(row);
    }
    PyObject *result = PyErr_Occurred() ? NULL : PyBytes_FromStringAndSize(out.bytes, out.used);
    PyMem_Free(out.bytes);
    Py_DECREF(iterator);
    return result;
}

static PyMethodDef methods[] = {
    {"format_rows", format_rows, METH_O, "The rows in COPY's text format."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_copy_text", .m_methods = methods};

PyMODINIT_FUNC PyInit__copy_text(void) { return PyModuleDef_Init(&definition); }
