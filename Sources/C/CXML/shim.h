#pragma once
// Nothing here is linked: only Subsonic apps ask for XML, so libxml2 is loaded on first need.
#include <dlfcn.h>
#include <libxml/xmlwriter.h>

#define XML_FUNCTIONS(X) \
    X(xmlFreeTextWriter) \
    X(xmlInitParser) \
    X(xmlNewTextWriter) \
    X(xmlOutputBufferCreateIO) \
    X(xmlTextWriterEndElement) \
    X(xmlTextWriterFlush) \
    X(xmlTextWriterStartDocument) \
    X(xmlTextWriterStartElement) \
    X(xmlTextWriterWriteAttribute) \
    X(xmlTextWriterWriteString)

#define XML_MEMBER(name) __typeof__(name) *name;
#define XML_LOOKUP(name) \
    if (!(table->name = (__typeof__(name) *)dlsym(library, #name))) return dlerror();

typedef struct {
    XML_FUNCTIONS(XML_MEMBER)
} XMLFunctions;

// Fills the table and returns what is missing, or NULL.
static inline const char *xml_load(XMLFunctions *table) {
    void *library = dlopen(LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2", RTLD_LAZY);
    if (!library) return dlerror();
    XML_FUNCTIONS(XML_LOOKUP)
    table->xmlInitParser();
    return NULL;
}
