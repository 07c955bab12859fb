/* worker.stores.kafka._record_format: `by_reference` of record_format.py, for any input. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* Nothing at or past `end` is read. Once `failed` is set, what was read means nothing. */
typedef struct {
    const char *at, *end;
    int failed;
} reader;

static int64_t read_varint(reader *in) {
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned char byte = *in->at++;
        zigzag |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
    }
    in->failed = 1;
    return 0;
}

/* A size, and so many bytes. A negative size stands for none, which has NULL for its start. */
static reader read_sized(reader *in) {
    int64_t size = read_varint(in);
    if (size > in->end - in->at) in->failed = 1;
    if (size < 0 || in->failed) return (reader){NULL, NULL, in->failed};
    in->at += size;
    return (reader){in->at - size, in->at, 0};
}

static Py_ssize_t size_of(reader part) { return part.at ? part.end - part.at : 0; }

static PyObject *read_record(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *data;
    Py_ssize_t start;
    if (!PyArg_ParseTuple(arguments, "Sn", &data, &start)) return NULL;
    const char *bytes = PyBytes_AS_STRING(data);
    if (start >= 0 && start < PyBytes_GET_SIZE(data)) {
        reader rest = {bytes + start, bytes + PyBytes_GET_SIZE(data), 0};
        reader record = read_sized(&rest);
        if (size_of(record)) {
            record.at++; /* past a byte of unused attributes */
            long long time_delta = read_varint(&record);
            long long offset_delta = read_varint(&record);
            reader key = read_sized(&record);
            reader value = read_sized(&record);
            if (!record.failed && size_of(record))
                return Py_BuildValue("nLLy#y#y#", (Py_ssize_t)(rest.at - bytes), offset_delta,
                                     time_delta, key.at, size_of(key), value.at, size_of(value),
                                     record.at, size_of(record));
        }
    }
    return PyErr_Format(PyExc_ValueError, "a record's size is wrong");
}

static PyMethodDef methods[] = {
    {"read_record", read_record, METH_VARARGS, "The record that starts at this place in the data."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_record_format", .m_methods = methods};

PyMODINIT_FUNC PyInit__record_format(void) { return PyModuleDef_Init(&definition); }
