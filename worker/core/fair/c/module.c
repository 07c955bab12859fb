/* worker.core.fair._kernel: a batch of rounds per call, with the GIL released. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "draw.h"

typedef struct {
    text server_seed, client_seed;
    uint64_t nonce;
} round_input;

static sha_engine engines[2];
static size_t engine_count;

static int read_text(PyObject *object, text *to) {
    Py_ssize_t size = 0;
    to->bytes = (const uint8_t *)PyUnicode_AsUTF8AndSize(object, &size);
    to->size = (size_t)size;
    return to->bytes != NULL;
}

static int read_round(PyObject *object, round_input *to) {
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 3) {
        PyErr_SetString(PyExc_TypeError, "a round is (server_seed, client_seed, nonce)");
        return 0;
    }
    if (!read_text(PyTuple_GET_ITEM(object, 0), &to->server_seed) ||
        !read_text(PyTuple_GET_ITEM(object, 1), &to->client_seed))
        return 0;
    to->nonce = PyLong_AsUnsignedLongLong(PyTuple_GET_ITEM(object, 2));
    return !PyErr_Occurred();
}

/* The cursors of one round, or -1 with an exception set. */
static Py_ssize_t count_cursors(const pool *pools, Py_ssize_t size) {
    Py_ssize_t cursors = 0;
    int valid = size % sizeof(pool) == 0;
    for (size_t p = 0; valid && p < size / sizeof(pool); p++) {
        cursors += pools[p].take;
        valid = pools[p].take <= pools[p].size && pools[p].first + pools[p].size <= 256 &&
                cursors <= MAX_CURSORS;
    }
    if (!valid) PyErr_SetString(PyExc_ValueError, "these pools cannot be drawn");
    return valid ? cursors : -1;
}

static PyObject *draw_all(PyObject *Py_UNUSED(module), PyObject *arguments) {
    /* Only immutable objects are taken, so nothing can change them while the GIL is away. */
    PyObject *rounds, *packed_pools;
    Py_ssize_t engine, how = DEFAULT_SCHEME;
    if (!PyArg_ParseTuple(arguments, "O!Sn|n", &PyTuple_Type, &rounds, &packed_pools, &engine, &how))
        return NULL;
    if (how < 0 || how >= SCHEME_COUNT)
        return PyErr_Format(PyExc_ValueError, "there is no scheme %zd", how);
    if (engine < 0 || (size_t)engine >= engine_count)
        return PyErr_Format(PyExc_ValueError, "there is no engine %zd", engine);
    const pool *pools = (const pool *)PyBytes_AS_STRING(packed_pools);
    size_t pool_count = PyBytes_GET_SIZE(packed_pools) / sizeof(pool);
    Py_ssize_t cursors = count_cursors(pools, PyBytes_GET_SIZE(packed_pools));
    if (cursors < 0) return NULL;

    Py_ssize_t count = PyTuple_GET_SIZE(rounds), read = 0;
    round_input *inputs = count <= PY_SSIZE_T_MAX / MAX_CURSORS ? PyMem_New(round_input, count) : NULL;
    if (!inputs) return PyErr_NoMemory();
    while (read < count && read_round(PyTuple_GET_ITEM(rounds, read), inputs + read)) read++;
    PyObject *result = read == count ? PyBytes_FromStringAndSize(NULL, count * cursors) : NULL;
    if (result) {
        uint8_t *numbers = (uint8_t *)PyBytes_AS_STRING(result);
        sha_compress *compress = engines[engine].compress;
        Py_BEGIN_ALLOW_THREADS
        for (const round_input *in = inputs; in < inputs + count; in++, numbers += cursors) {
            seed_state seed = prepare_seed(compress, in->server_seed);
            draw_round(compress, (scheme)how, &seed, in->client_seed, in->nonce, pools, pool_count,
                       numbers);
        }
        Py_END_ALLOW_THREADS
    }
    PyMem_Free(inputs);
    return result;
}

static PyObject *sha256_hex(PyObject *Py_UNUSED(module), PyObject *object) {
    text message;
    if (!read_text(object, &message)) return NULL;
    uint8_t digest[DIGEST_BYTES];
    hash_text(engines[0].compress, message, digest);
    char hex[2 * DIGEST_BYTES];
    for (size_t i = 0; i < DIGEST_BYTES; i++) {
        hex[2 * i] = "0123456789abcdef"[digest[i] / 16];
        hex[2 * i + 1] = "0123456789abcdef"[digest[i] % 16];
    }
    return PyUnicode_FromStringAndSize(hex, sizeof hex);
}

static PyObject *engine_names(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return engine_count == 2 ? Py_BuildValue("ss", engines[0].name, engines[1].name)
                             : Py_BuildValue("(s)", engines[0].name);
}

static PyMethodDef methods[] = {
    {"draw_all", draw_all, METH_VARARGS, "The numbers of every round, one round after another."},
    {"sha256_hex", sha256_hex, METH_O, "The SHA-256 of a text's UTF-8, in hex."},
    {"engine_names", engine_names, METH_NOARGS, "What this CPU can run, the fastest first."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) {
    engine_count = sha_engines(engines);
    return PyModuleDef_Init(&definition);
}
