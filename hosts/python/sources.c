/* Finds the text of code. It runs inside events, so it runs no Python code. */
#include "host.h"

static PyObject *texts; /* bytes by file name, for what is in no file */

bool lp_sources_start(PyObject *module) {
  return (texts = PyDict_New()) != NULL &&
         PyModule_AddObjectRef(module, "texts", texts) == 0;
}

/* IPython and doctest leave their code there, with no time of change. */
static PyObject *text_in_linecache(PyObject *name) {
  PyObject *module =
      PyDict_GetItemString(PyImport_GetModuleDict(), "linecache");
  PyObject *cache =
      module != NULL && PyModule_Check(module)
          ? PyDict_GetItemString(PyModule_GetDict(module), "cache")
          : NULL;
  PyObject *entry = cache != NULL ? PyDict_GetItem(cache, name) : NULL;
  if (entry == NULL || !PyTuple_Check(entry) || PyTuple_GET_SIZE(entry) != 4 ||
      PyTuple_GET_ITEM(entry, 1) != Py_None ||
      !PyList_Check(PyTuple_GET_ITEM(entry, 2))) {
    return NULL;
  }
  PyObject *nothing = PyUnicode_New(0, 0);
  PyObject *text =
      nothing ? PyUnicode_Join(nothing, PyTuple_GET_ITEM(entry, 2)) : NULL;
  PyObject *bytes = text != NULL ? PyUnicode_AsUTF8String(text) : NULL;
  Py_XDECREF(nothing);
  Py_XDECREF(text);
  return bytes;
}

/* All that `exec` runs has the name of the -c command, which comes first. */
static PyObject *text_of(PyObject *name) {
  PyObject *text = Py_XNewRef(PyDict_GetItem(texts, name));
  if (PyUnicode_CompareWithASCIIString(name, "<string>") != 0) {
    return text != NULL ? text : text_in_linecache(name);
  }
  if (text != NULL) {
    PyDict_DelItem(texts, name);
  }
  return text;
}

lineprof_source *lp_source_of(const PyCodeObject *code) {
  PyObject *text = text_of(code->co_filename);
  PyErr_Clear();
  PyObject *name = PyUnicode_EncodeFSDefault(code->co_filename);
  lineprof_source *source = NULL;
  if (name != NULL && text != NULL && PyBytes_Check(text)) {
    source = lineprof_add_source(lp_current.recorder, PyBytes_AS_STRING(name),
                                 false, PyBytes_AS_STRING(text),
                                 (size_t)PyBytes_GET_SIZE(text));
  } else if (name != NULL) {
    source = lineprof_add_file(lp_current.recorder, PyBytes_AS_STRING(name));
  }
  Py_XDECREF(text);
  Py_XDECREF(name);
  return source;
}
