#pragma once
#include <stdbool.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-daemon.h>

// The rows of an object's table, which the library offers only as macros.

static inline sd_bus_vtable bus_table_start(void) { return (sd_bus_vtable)SD_BUS_VTABLE_START(0); }
static inline sd_bus_vtable bus_table_end(void) { return (sd_bus_vtable)SD_BUS_VTABLE_END; }

static inline sd_bus_vtable bus_table_method(const char *name, const char *arguments, sd_bus_message_handler_t call) {
    return (sd_bus_vtable)SD_BUS_METHOD(name, arguments, "", call, SD_BUS_VTABLE_UNPRIVILEGED);
}

static inline sd_bus_vtable bus_table_signal(const char *name, const char *arguments) {
    return (sd_bus_vtable)SD_BUS_SIGNAL(name, arguments, 0);
}

static inline sd_bus_vtable bus_table_property(
    const char *name, const char *type, sd_bus_property_get_t get, sd_bus_property_set_t set, bool is_announced) {
    uint64_t flags = is_announced ? SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE : 0;
    if (!set) return (sd_bus_vtable)SD_BUS_PROPERTY(name, type, get, 0, flags);
    return (sd_bus_vtable)SD_BUS_WRITABLE_PROPERTY(name, type, get, set, 0, flags | SD_BUS_VTABLE_UNPRIVILEGED);
}

// Swift cannot call a variadic function.
static inline void bus_reply_done(sd_bus_message *call) { sd_bus_reply_method_return(call, ""); }
