/* Fills the slots behind a kernel's arguments, which image.h describes. */
#include "backend/gpu/device.h"

#include <stdlib.h>
#include <string.h>

/* A queue's copy of a large variable. The queue's order keeps each launch with its own value. */
typedef struct weft_table {
    struct weft_table *next;
    const void *variable;
    size_t bytes;
    void *on_device;
    bool is_uploaded;
    char uploaded[];
} weft_table;

static int find_table(weft_queue *queue, const weft_image_slot *slot, weft_table **found) {
    for (*found = queue->tables; *found; *found = (*found)->next)
        if ((*found)->variable == slot->variable && (*found)->bytes == slot->bytes) return 0;
    weft_table *table = malloc(sizeof *table + slot->bytes);
    if (!table) return WEFT_HOST_OUT_OF_MEMORY;
    *table = (weft_table){.next = queue->tables, .variable = slot->variable, .bytes = slot->bytes};
    const weft_device *device = queue->device;
    const int code =
        device->driver->pool_alloc(device->pool, slot->bytes, queue->stream, &table->on_device);
    if (code) {
        free(table);
        return code;
    }
    weft_gpu_label(device, table->on_device, "a captured variable", slot->bytes);
    *found = queue->tables = table;
    return 0;
}

/* A driver has read ordinary memory by the time its copy call returns. */
static int update_table(weft_queue *queue, const weft_image_slot *slot, void **on_device) {
    weft_table *table;
    int code = find_table(queue, slot, &table);
    if (code) return code;
    *on_device = table->on_device;
    if (table->is_uploaded && !memcmp(table->uploaded, slot->variable, slot->bytes)) return 0;
    memcpy(table->uploaded, slot->variable, slot->bytes);
    code =
        queue->device->driver->copy(table->on_device, table->uploaded, slot->bytes, queue->stream);
    table->is_uploaded = !code;
    return code;
}

static int fill_slot(weft_queue *queue, const weft_entry *entry, const weft_image_slot *slot,
                     char *to) {
    void *pointer = (void *)slot->variable;
    int code = 0;
    switch ((weft_slot_kind)slot->kind) {
    case WEFT_SLOT_VALUE: memcpy(to, slot->variable, slot->bytes); return 0;
    case WEFT_SLOT_STACK:
        memcpy(to, &entry->recursion_bytes, sizeof entry->recursion_bytes);
        return 0;
    case WEFT_SLOT_TABLE: code = update_table(queue, slot, &pointer); break;
    case WEFT_SLOT_OUTPUT: code = weft_printer_open(queue, &pointer); break;
    case WEFT_SLOT_LOCKS: pointer = queue->device->locks; break;
    case WEFT_SLOT_ADDRESS: break;
    }
    memcpy(to, (const void *)&pointer, sizeof pointer);
    return code;
}

int weft_context_fill(weft_queue *queue, const weft_entry *entry, char *arguments) {
    const weft_image_slot *slots = entry->traits->slots;
    int code = 0;
    for (uint64_t k = 0; k < entry->traits->slot_count && !code; k++)
        code = fill_slot(queue, entry, &slots[k], arguments + slots[k].offset);
    return code;
}

void weft_tables_free(weft_queue *queue) {
    for (weft_table *table; (table = queue->tables);) {
        queue->tables = table->next;
        queue->device->driver->pool_free(table->on_device, queue->stream);
        free(table);
    }
}
