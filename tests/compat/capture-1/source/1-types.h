typedef struct { float3 position; short charge; } Mote;
