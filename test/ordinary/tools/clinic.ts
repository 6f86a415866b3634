import { v4 as uuidv4, v7 as uuidv7 } from "uuid";

interface Appointment {
  id: string;
  patient: string;
  day: string;
}

export class Environment {
  #patients = new Map<string, string>();
  #appointments: Appointment[] = [];

  call(tool: string, input: { name: string; patient: string; appointment: string; inDays: number }) {
    if (tool === "register") {
      const patientId = uuidv4();
      this.#patients.set(patientId, input.name);
      return { patientId };
    }
    if (tool === "schedule") {
      const today = new Date();
      const visit = new Date(today);
      visit.setDate(today.getDate() + input.inDays);
      const appointment = { id: uuidv7(), patient: input.patient, day: visit.toLocaleDateString("en-US") };
      this.#appointments.push(appointment);
      return { ...appointment, bookedOn: today.toLocaleDateString("en-US"), copay: 20 };
    }
    if (tool === "cancel") {
      this.#appointments = this.#appointments.filter(({ id }) => id !== input.appointment);
      return { cancelled: true };
    }
    return this.#appointments.map((a) => `${a.day}: ${this.#patients.get(a.patient)} (${a.id})`);
  }
}
