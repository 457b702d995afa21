#include "serialize/output.h"

csparse_status output_open(output *o, csparse_endpoint to, const csparse_write_options *options)
{
    *o = (output){.appends = options->append && to.kind == CSPARSE_ENDPOINT_PATH && to.path};
    meter_start(&o->meter, METER_OPTIONS(*options));
    if (!o->appends) {
        TRY(sink_open(&o->out, to, options, &o->meter));
        o->is_open = true;
        return writer_open(&o->records, &o->out);
    }
    TRY(endpoint_await(to));
    o->is_open = true;
    return appender_open(&o->appending, &o->out, &o->records, to.path, !options->no_fsync,
                         &o->meter);
}

void output_begin_call(output *o, const csparse_write_options *options)
{
    o->out.channel.timeout_ms = options->timeout_ms;
    o->out.channel.meter = &o->meter;
    if (!o->is_one_call)
        meter_start(&o->meter, METER_OPTIONS(*options));
}

csparse_status output_check(const output *o)
{
    return o->is_open && o->appends ? appender_check(&o->appending) : CSPARSE_OK;
}

csparse_status output_commit(output *o)
{
    if (o->appends)
        return appender_commit(&o->appending);
    o->is_open = false;
    return sink_close(&o->out, writer_close(&o->records, CSPARSE_OK));
}

void output_abandon(output *o)
{
    if (o->is_open && o->appends)
        appender_stop(&o->appending);
    else if (o->is_open)
        (void)sink_close(&o->out, writer_close(&o->records, CSPARSE_IO_ERROR));
    o->is_open = false;
}

void output_free(output *o)
{
    output_abandon(o);
    appender_free(&o->appending);
}

csparse_status fail_taken(const char *name, csparse_entry_kind kind)
{
    if (is_named(name))
        return fail(CSPARSE_BAD_ARGUMENT, "an entry is named \"%s\" already",
                    printable(name, strlen(name)).text);
    return fail(CSPARSE_BAD_ARGUMENT, "a second %s needs a name, or no call could load it",
                entry_kind_name(kind));
}

csparse_status output_check_name(output *o, const char *name, csparse_entry_kind kind)
{
    bool is_taken = false;
    if (o->appends)
        TRY(appender_has(&is_taken, &o->appending, name, kind));
    return is_taken ? fail_taken(name, kind) : CSPARSE_OK;
}
