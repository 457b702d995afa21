/* csparse._native: the two callbacks that cannot be written in Python. An exception that a signal
 * handler raises inside a ctypes callback is printed and lost, and such a callback waits for the
 * GIL every time. The module also links libcsparse, which ctypes reaches through it. */
#include <Python.h>

#include <csparse/io.h>

#include <time.h>

enum {
    WORK_PER_WAIT = 20 /* so a busy Python thread slows a call by a twentieth at most */
};

/* The callbacks' context. _watch.py mirrors it. */
typedef struct watch {
    PyObject *events; /* a list, which gains warnings as bytes and exceptions as themselves */
    int64_t next_check_ns;
} watch;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void keep_exception(const watch *w)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (PyList_Append(w->events, value) != 0)
        PyErr_Clear();
    Py_DecRef(type);
    Py_DecRef(value);
    Py_DecRef(traceback);
}

/* Runs the handlers of pending signals, and cancels the call if one raises. */
static int progress(void *context, int64_t done, int64_t total)
{
    (void)done, (void)total;
    watch *w = context;
    const int64_t start = now_ns();
    if (start < w->next_check_ns)
        return 0;
    const PyGILState_STATE state = PyGILState_Ensure();
    w->next_check_ns = start + WORK_PER_WAIT * (now_ns() - start);
    const int raised = PyErr_CheckSignals();
    if (raised)
        keep_exception(w);
    PyGILState_Release(state);
    return raised;
}

static void warn(void *context, const char *text)
{
    const watch *w = context;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *bytes = PyBytes_FromString(text);
    if (!bytes || PyList_Append(w->events, bytes) != 0)
        keep_exception(w);
    Py_DecRef(bytes);
    PyGILState_Release(state);
}

PyMODINIT_FUNC PyInit__native(void); // NOLINT(bugprone-reserved-identifier): Python chose the name

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "csparse._native"};
    const csparse_progress_fn on_progress = progress;
    const csparse_warn_fn on_warning = warn;
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddStringConstant(module, "version", csparse_version()) ||
                   PyModule_AddIntConstant(module, "progress", (intptr_t)on_progress) ||
                   PyModule_AddIntConstant(module, "warn", (intptr_t)on_warning))) {
        Py_DecRef(module);
        return NULL;
    }
    return module;
}
